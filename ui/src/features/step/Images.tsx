import { X } from "lucide-react";
import { IconButton } from "../../components/controls";
import { useAtRow } from "../../components/rows";
import type { Intent, WithId } from "../../ipc/bindings";
import { send } from "../../ipc/queue";

interface Props {
  /** As `data:` addresses. */
  images: WithId<string>[];
  /** What holds them, such as “Result”. */
  of: string;
  remove?: (index: number) => Intent;
}

export function Images({ images, of, remove }: Props) {
  const at = useAtRow(images);
  return images.map(({ id, value: image }, index) => (
    <div key={id} className="row">
      <img src={image} alt={`${of} ${index + 1}`} />
      {remove && <IconButton icon={X} label="Remove the image" onClick={() => send(at(id, remove))} />}
    </div>
  ));
}
