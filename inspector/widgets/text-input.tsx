/** An input for a value that keeps changing. What is being typed stays until Enter, Escape or a click elsewhere. */
import { useRef, useState } from 'preact/hooks';

interface Props {
  readonly label: string;
  readonly text: string;
  /** Throws if the text means nothing. Without it, the input is read-only. */
  readonly onCommit?: (text: string) => void;
  readonly class?: string;
  readonly placeholder?: string;
  readonly list?: string;
}

export function numberIn(text: string): number {
  if (text.trim() !== '' && Number.isFinite(Number(text))) return Number(text);
  throw new Error('This must be a number.');
}

export function TextInput({ label, text, onCommit, ...rest }: Props) {
  // Held from the focus on, or each new value would undo the selection.
  const [held, hold] = useState<string>();
  const [problem, setProblem] = useState<string>();
  const isEdited = useRef(false);
  const end = (): void => {
    isEdited.current = false;
    hold(undefined);
    setProblem(undefined);
  };
  const commit = (typed: string): void => {
    try {
      if (isEdited.current) onCommit?.(typed);
      end();
    } catch (error) {
      setProblem((error as Error).message);
    }
  };
  return (
    <input
      {...rest}
      type="text"
      aria-label={label}
      aria-invalid={problem !== undefined}
      title={problem}
      readOnly={!onCommit}
      spellcheck={false}
      value={held ?? text}
      onFocus={(event) => onCommit && hold(event.currentTarget.value)}
      onInput={(event) => {
        isEdited.current = true;
        hold(event.currentTarget.value);
      }}
      onBlur={(event) => commit(event.currentTarget.value)}
      onKeyDown={(event) => {
        if (event.key === 'Enter') commit(event.currentTarget.value);
        else if (event.key === 'Escape') end();
      }}
    />
  );
}
