/** The small parts that the forms share. */
import type { ComponentChildren } from 'preact';
import type { Path } from './edits.js';
import { type Catalog, type Fault, startsWith } from './review.js';

export interface FormProps {
  /** The file's value. */
  readonly root: Readonly<Record<string, unknown>>;
  readonly catalog: Catalog;
  readonly faults: readonly Fault[];
  readonly edit: (change: (text: string) => string) => void;
}

export function faultsIn(faults: readonly Fault[], path: Path): Fault[] {
  return faults.filter((fault) => startsWith(fault.path, path));
}

export function Faults({ of }: { of: readonly Fault[] }) {
  return (
    <>
      {of.map(({ message }) => (
        <p class="problem">{message}</p>
      ))}
    </>
  );
}

interface PickProps {
  readonly label: string;
  /** Undefined while it is not set. One that is not among the choices is shown too. */
  readonly value: unknown;
  readonly choices: readonly unknown[];
  /** What it is called not to be set. */
  readonly unset: string;
  readonly isDisabled?: boolean;
  readonly onPick: (value: unknown) => void;
}

export function wordFor(value: unknown): string {
  if (typeof value === 'boolean') return value ? 'yes' : 'no';
  return typeof value === 'string' ? value : JSON.stringify(value);
}

export function Pick({ label, value, choices, unset, isDisabled, onPick }: PickProps) {
  const all = [...new Set([undefined, ...choices, value])];
  return (
    <select
      aria-label={label}
      class={value === undefined ? 'unset' : ''}
      disabled={isDisabled}
      value={String(all.indexOf(value))}
      onChange={(event) => onPick(all[event.currentTarget.selectedIndex])}
    >
      {all.map((choice, index) => (
        <option value={String(index)}>{choice === undefined ? unset : wordFor(choice)}</option>
      ))}
    </select>
  );
}

interface RowProps {
  readonly name: string;
  /** Whether the file gives it. */
  readonly isSet: boolean;
  readonly faults: readonly Fault[];
  readonly resetLabel?: string;
  readonly onReset?: () => void;
  readonly children: ComponentChildren;
}

export function Row({ name, isSet, faults, resetLabel, onReset, children }: RowProps) {
  return (
    <div class={`setting ${isSet ? 'set' : ''} ${faults.length > 0 ? 'faulty' : ''}`}>
      <span>{name}</span>
      <div>
        {children}
        <Faults of={faults} />
      </div>
      {isSet && onReset && (
        <button class="quiet" aria-label={resetLabel} title="Remove it from the file" onClick={onReset}>
          ↺
        </button>
      )}
    </div>
  );
}
