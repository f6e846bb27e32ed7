/** A file as it is being edited: its text, its history, and how it stands to the disk. */
import { type Answer, ask } from '../api.js';
import { Store } from '../store.js';

type Stored = NonNullable<Answer<'editor.read'>>;
export type Problem = Answer<'editor.check'>['problems'][number];

const MAX_UNDO = 200;

/** They outlast the view, so that looking at something else loses no edit. */
export const drafts = new Map<string, Draft>();
/** Counts the changes to any of them. */
export const changes = new Store(0);

addEventListener('beforeunload', (event) => {
  if ([...drafts.values()].some((draft) => draft.isDirty)) event.preventDefault();
});

function announce(): void {
  changes.set(changes.value + 1);
}

export class Draft {
  /** What is on disk instead of `stored`, while edits stand in the way of taking it. Null if the file is gone. */
  conflict: Stored | null | undefined;
  /** Why the last save was refused. */
  objections: readonly Problem[] = [];
  error: string | undefined;
  isSaving = false;
  /** Whether the last thing that happened was a save. */
  isJustSaved = false;
  /** Where a form last changed the text. */
  editedAt: { readonly offset: number } | undefined;
  private readonly past: string[] = [];
  private future: string[] = [];
  private lastRun: string | undefined;

  /** @param stored Null for a file that is not on disk. */
  constructor(
    readonly file: string,
    public stored: Stored | null,
    public text: string,
  ) {
    drafts.set(file, this);
    announce();
  }

  get isDirty(): boolean {
    return this.text !== this.stored?.text;
  }

  get canUndo(): boolean {
    return this.past.length > 0;
  }

  get canRedo(): boolean {
    return this.future.length > 0;
  }

  private show(text: string): void {
    this.text = text;
    this.objections = [];
    this.error = undefined;
    this.isJustSaved = false;
    announce();
  }

  /** @param run Changes in a row that have the same one, as the letters of a word do, are undone together. */
  replace(text: string, run?: string): void {
    if (text === this.text) return announce();
    if (run === undefined || run !== this.lastRun) this.past.push(this.text);
    if (this.past.length > MAX_UNDO) this.past.shift();
    this.future = [];
    this.lastRun = run;
    this.show(text);
  }

  edit(change: (text: string) => string): void {
    const text = change(this.text);
    let offset = 0;
    while (offset < text.length && text[offset] === this.text[offset]) offset++;
    if (text !== this.text) this.editedAt = { offset };
    this.replace(text);
  }

  private travel(from: string[], to: string[]): void {
    if (from.length === 0) return;
    to.push(this.text);
    this.lastRun = undefined;
    this.show(from.pop()!);
  }

  undo(): void {
    this.travel(this.past, this.future);
  }

  redo(): void {
    this.travel(this.future, this.past);
  }

  /** Takes what is on disk. Undo brings the edits back. */
  revert(): void {
    if (this.conflict !== undefined) this.stored = this.conflict;
    this.conflict = undefined;
    if (this.stored) return this.replace(this.stored.text);
    drafts.delete(this.file);
    announce();
  }

  /** Keeps the text of a file that was removed, as a new one. */
  keep(): void {
    this.stored = null;
    this.conflict = undefined;
    announce();
  }

  /** Looks at the disk, and follows it unless that would lose edits. */
  async refresh(): Promise<void> {
    const { stored } = this;
    const now = await ask('editor.read', { file: this.file });
    if (stored !== this.stored) return;
    this.conflict = now?.revision === stored?.revision ? undefined : now;
    if (this.conflict !== undefined && (!this.isDirty || now?.text === this.text)) this.revert();
    else announce();
  }

  async save(despiteProblems = false): Promise<void> {
    if (this.isSaving || !this.isDirty) return;
    const { file, text, stored } = this;
    this.isSaving = true;
    this.show(text);
    try {
      const answer = await ask('editor.save', { file, text, revision: stored?.revision ?? null, despiteProblems });
      if (answer.outcome === 'changed') await this.refresh();
      else if (answer.outcome === 'refused') this.objections = text === this.text ? answer.problems : [];
      else {
        const form = stored?.form ?? { encoding: 'utf-8', hasBom: false, newline: '\n' };
        this.stored = { text, form, revision: answer.revision };
        this.conflict = this.lastRun = undefined;
        this.isJustSaved = true;
      }
    } catch (error) {
      this.error = (error as Error).message;
    }
    this.isSaving = false;
    announce();
  }
}

/** Reads a file, or reads it again. */
export async function open(file: string): Promise<void> {
  if (drafts.has(file)) return drafts.get(file)!.refresh();
  const stored = await ask('editor.read', { file });
  if (!stored) throw new Error(`There is no file ${file}.`);
  if (!drafts.has(file)) new Draft(file, stored, stored.text);
}
