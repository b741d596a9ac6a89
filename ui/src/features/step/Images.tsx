import { X } from "lucide-react";
import { IconButton } from "../../components/controls";
import { useSlots } from "../../components/slots";
import type { Intent } from "../../ipc/bindings";
import { send } from "../../ipc/queue";

interface Props {
  /** As `data:` addresses. */
  images: string[];
  /** What holds them, such as “Result”. */
  of: string;
  remove?: (index: number) => Intent;
}

export function Images({ images, of, remove }: Props) {
  return useSlots(images, String).map(([image, { key, at }], index) => (
    <div key={key} className="row">
      <img src={image} alt={`${of} ${index + 1}`} />
      {remove && <IconButton icon={X} label="Remove the image" onClick={() => send(at(remove))} />}
    </div>
  ));
}
