import { type FormEvent, useId, useState } from "react";
import { Button, Checkbox, Labelled, Select } from "../../components/controls";
import { closeDialog, Refusal } from "../../components/Dialog";
import type { Connection, KeySource, Status } from "../../ipc/bindings";
import { toConnections } from "../../ipc/intents";
import { attempt, send } from "../../ipc/queue";
import { catalog } from "../../ipc/store";
import { blankConnection } from "./blank";
import { HttpParameters } from "./HttpParameters";

const KEY_PLACES = [
  ["keychain", "In the system's keychain"],
  ["environment", "In an environment variable"],
  ["none", "None is needed"],
] as const;
const STATUS_TONES = { busy: "", worked: "good", failed: "bad" };

interface Props {
  saved: Connection;
  status: Status | null;
  onSaved: (id: string) => void;
  onDeleted: () => void;
}

export function ConnectionForm({ saved, status, onSaved, onDeleted }: Props) {
  const [edited, setEdited] = useState(saved);
  const [key, setKey] = useState("");
  const [refusal, setRefusal] = useState<string | null>(null);
  const models = useId();
  // A test may choose the model, unless the user has typed in its field.
  const connection = {
    ...edited,
    id: saved.id,
    model: edited.model ?? (edited.host === saved.host ? saved.model : null),
  };
  const { parameters = [] } = connection;
  const { hosts, dialects } = catalog();
  const host = hosts.find(({ id }) => id === connection.host);
  const isOwnServer = host?.keyVariable === null;
  const change = (change: Partial<Connection>) => setEdited({ ...edited, ...change });
  const keepKey = (place: KeySource["in"]) =>
    change({
      key: place === "environment" ? { in: place, variable: host?.keyVariable ?? "" } : { in: place },
    });

  /** Returns the connection's id, or null if it was refused. Once the key is sent, the page forgets it. */
  const save = async (test: boolean) => {
    const { refusal, output } = await attempt(
      toConnections({
        type: "save",
        connection,
        key: key || null,
        test,
      }),
    );
    setRefusal(refusal);
    if (output?.type !== "savedConnection") return null;
    setKey("");
    change({ parameters: parameters.map((one) => (one.secret ? { ...one, value: "" } : one)) });
    onSaved(output.id);
    return output.id;
  };
  const saveAndUse = async (event: FormEvent) => {
    event.preventDefault();
    const needsModel = isOwnServer && !connection.model;
    const id = await save(needsModel);
    if (id === null) return;
    await send(toConnections({ type: "setRepliesFrom", id }));
    const hasSecret = key !== "" || parameters.some(({ secret, value }) => secret && value);
    // The dialog stays if it has to say what the keychain did, or which model was chosen.
    if (!hasSecret && !needsModel) closeDialog();
  };

  return (
    <form onSubmit={saveAndUse}>
      <Labelled label="Server">
        <Select
          label="Server"
          value={host}
          options={hosts.map((host) => [host, host.label] as const)}
          onChange={(host) => host && setEdited(blankConnection(host))}
        />
      </Labelled>
      <Labelled label="Name">
        <input
          className="input"
          aria-label="Name"
          value={connection.name}
          onChange={({ target }) => change({ name: target.value })}
        />
      </Labelled>
      <Labelled label="Address">
        <input
          className="input"
          aria-label="Address"
          spellCheck={false}
          value={connection.baseUrl}
          onChange={({ target }) => change({ baseUrl: target.value })}
        />
      </Labelled>
      {host && host.dialects.length > 1 && (
        <Labelled label="Dialect">
          <Select
            label="Dialect"
            value={connection.dialect}
            options={dialects
              .filter(({ id }) => host.dialects.includes(id))
              .map(({ id, label }) => [id, label] as const)}
            onChange={(dialect) => change({ dialect })}
          />
        </Labelled>
      )}
      <Labelled label="Key">
        <Select label="Where the key is" value={connection.key.in} options={KEY_PLACES} onChange={keepKey} />
        {connection.key.in === "keychain" && (
          <input
            className="input"
            type="password"
            autoComplete="off"
            aria-label="Key"
            placeholder={saved.id === "" ? "Paste the key" : "Leave this empty to keep the stored key"}
            value={key}
            onChange={({ target }) => setKey(target.value)}
          />
        )}
        {connection.key.in === "environment" && (
          <input
            className="input mono"
            aria-label="Variable"
            spellCheck={false}
            value={connection.key.variable}
            onChange={({ target }) => change({ key: { in: "environment", variable: target.value } })}
          />
        )}
        {host?.takesToken && (
          <Checkbox checked={connection.token} onChange={(token) => change({ token })}>
            It is a bearer token, not an API key
          </Checkbox>
        )}
      </Labelled>
      <Labelled label="Model">
        <input
          className="input"
          aria-label="Model"
          list={models}
          spellCheck={false}
          placeholder={
            isOwnServer ? "The first that the server lists" : "The project's, or this provider's default"
          }
          value={connection.model ?? ""}
          onChange={({ target }) => change({ model: target.value })}
        />
        <datalist id={models}>
          {status?.type === "worked" && status.models.map((id) => <option key={id} value={id} />)}
        </datalist>
      </Labelled>
      <details>
        <summary>More</summary>
        <Labelled label="Replies">
          <Checkbox checked={connection.stream} onChange={(stream) => change({ stream })}>
            Stream them
          </Checkbox>
        </Labelled>
        <Labelled label="Time-out" hint="Seconds of silence before a request fails.">
          <input
            className="input"
            type="number"
            min={1}
            max={86400}
            required
            aria-label="Time-out"
            defaultValue={connection.timeoutSeconds}
            onChange={({ target }) =>
              change({ timeoutSeconds: target.validity.valid ? target.valueAsNumber : 0 })
            }
          />
        </Labelled>
        <HttpParameters
          parameters={parameters}
          saved={saved.parameters ?? []}
          onChange={(parameters) => change({ parameters })}
        />
      </details>
      <Refusal text={refusal} />
      {status && (
        <p role="status" className={`callout ${STATUS_TONES[status.type]}`}>
          {status.message}
        </p>
      )}
      <footer>
        {saved.id !== "" && (
          <Button onClick={() => send(toConnections({ type: "delete", id: saved.id })).then(onDeleted)}>
            Delete
          </Button>
        )}
        <span className="grow" />
        <Button onClick={() => save(true)}>Save and test</Button>
        <Button type="submit" className="primary">
          Save and use
        </Button>
      </footer>
    </form>
  );
}
