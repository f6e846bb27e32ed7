/** Has the server check a draft as it changes, and finds the place of each problem in the forms. */
import { useEffect, useRef, useState } from 'preact/hooks';
import { type Answer, ask } from '../api.js';
import type { Problem } from './draft.js';
import { type Path, pathAt, treeOf } from './edits.js';

/** How long typing must pause before a check, and how long a failed one waits to be tried again. */
const PAUSE_MS = 150;
const RETRY_MS = 1000;

export type Catalog = Answer<'editor.check'>['catalog'];

export interface Fault {
  readonly path: Path;
  readonly message: string;
}

export interface Review extends Answer<'editor.check'> {
  /** What was checked. */
  readonly text: string;
  /** The problems of the file itself. */
  readonly faults: readonly Fault[];
}

export function offsetOf(text: string, { line = 1, column = 1 }: Pick<Problem, 'line' | 'column'>): number {
  return text.split('\n', line - 1).reduce((sum, { length }) => sum + length + 1, column - 1);
}

function faultsOf(file: string, text: string, problems: readonly Problem[]): Fault[] {
  const own = problems.filter((problem) => problem.file === file);
  const tree = own.length > 0 ? treeOf(text) : undefined;
  return tree ? own.map((problem) => ({ path: pathAt(tree, offsetOf(text, problem)), message: problem.message })) : [];
}

export function startsWith(path: Path, start: Path): boolean {
  return start.every((key, index) => key === path[index]);
}

/** @param disk Changes when any file of the project does. */
export function useReview(file: string, text: string, disk: string): { review?: Review; error?: string } {
  const [state, setState] = useState<{ review?: Review; error?: string }>({});
  /** One check at a time, since each holds up the server. */
  const running = useRef<Promise<unknown>>(undefined);
  useEffect(() => {
    let isStale = false;
    const check = async (): Promise<void> => {
      if (isStale) return;
      try {
        const answer = await ask('editor.check', { file, text });
        setState({ review: { ...answer, text, faults: faultsOf(file, text, answer.problems) } });
      } catch (error) {
        setState((old) => ({ ...old, error: (error as Error).message }));
        if (!isStale) timer = setTimeout(start, RETRY_MS);
      }
    };
    const start = (): void => void (running.current = running.current?.then(check) ?? check());
    let timer = setTimeout(start, running.current ? PAUSE_MS : 0);
    return () => {
      isStale = true;
      clearTimeout(timer);
    };
  }, [file, text, disk]);
  return state;
}
