/** An entity's name, which leads to its values. */
import { go } from '../route.js';

interface Props {
  readonly id: number;
  readonly name?: string;
  /** Opens the view of entities unless set. */
  readonly onChoose?: (id: number) => void;
}

export function EntityLink({ id, name, onChoose = (entity) => go({ view: 'entities', entity }) }: Props) {
  const follow = (event: Event): void => {
    event.stopPropagation();
    onChoose(id);
  };
  return (
    <button class="link" onClick={follow}>
      {name} #{id}
    </button>
  );
}
