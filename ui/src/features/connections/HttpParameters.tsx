// The headers and query parameters that a connection adds to every request.

import { X } from "lucide-react";
import { Button, Checkbox, IconButton, Labelled, Select } from "../../components/controls";
import type { HttpParameter } from "../../ipc/bindings";
import * as css from "./connections.module.css";

const PLACES = [
  ["header", "Header"],
  ["query", "Query"],
] as const;

interface Props {
  parameters: HttpParameter[];
  /** As they were last saved. A secret among these has a value in the keychain. */
  saved: HttpParameter[];
  onChange: (parameters: HttpParameter[]) => void;
}

export function HttpParameters({ parameters, saved, onChange }: Props) {
  const change = (position: number, change: Partial<HttpParameter>) =>
    onChange(parameters.map((one, index) => (index === position ? { ...one, ...change } : one)));
  const isStored = ({ place, name }: HttpParameter) =>
    saved.some((one) => one.secret && one.place === place && one.name === name);
  return (
    <Labelled
      label="Also send"
      hint="Such as a beta header, or Azure's api-version. A secret goes to the keychain."
    >
      {parameters.map((parameter, index) => (
        <div key={index} className={css.httpParameter}>
          <Select
            label={`Place ${index + 1}`}
            value={parameter.place}
            options={PLACES}
            onChange={(place) => change(index, { place })}
          />
          <input
            className="input mono"
            aria-label={`Name ${index + 1}`}
            placeholder="Name"
            spellCheck={false}
            value={parameter.name}
            onChange={({ target }) => change(index, { name: target.value })}
          />
          <input
            className="input mono"
            type={parameter.secret ? "password" : "text"}
            autoComplete="off"
            aria-label={`Value ${index + 1}`}
            placeholder={parameter.secret && isStored(parameter) ? "Stored" : "Value"}
            spellCheck={false}
            value={parameter.value}
            onChange={({ target }) => change(index, { value: target.value })}
          />
          <Checkbox
            label={`Secret ${index + 1}`}
            checked={parameter.secret}
            onChange={(secret) => change(index, { secret })}
          >
            Secret
          </Checkbox>
          <IconButton
            icon={X}
            label={`Remove ${parameter.name || index + 1}`}
            onClick={() => onChange(parameters.filter((other) => other !== parameter))}
          />
        </div>
      ))}
      <Button
        onClick={() => onChange([...parameters, { place: "header", name: "", value: "", secret: false }])}
      >
        Add a header or a query parameter
      </Button>
    </Labelled>
  );
}
