/** A table whose head stays in sight. */
import type { ComponentChildren } from 'preact';

interface Props {
  readonly head: readonly string[];
  /** The headings of the columns that are set to the right. */
  readonly numbers?: readonly string[];
  readonly children: ComponentChildren;
}

export function Table({ head, numbers = [], children }: Props) {
  return (
    <table>
      <thead>
        <tr>
          {head.map((name) => (
            <th key={name} class={numbers.includes(name) ? 'num' : ''}>
              {name}
            </th>
          ))}
        </tr>
      </thead>
      <tbody>{children}</tbody>
    </table>
  );
}
