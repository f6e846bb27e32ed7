/** The file's text, which may be edited too. A text area lies unseen over the coloured copy. */
import type { ComponentChild } from 'preact';
import { useEffect, useMemo, useRef } from 'preact/hooks';
import type { Draft } from './draft.js';

/** As in the style sheet; the width roughly. */
const LINE_HEIGHT = 18;
const CHARACTER_WIDTH = 7.2;
/** A longer text is not coloured. */
const MAX_COLOURED = 100_000;
const TOKEN = /(\/\/.*|\/\*[^]*?(?:\*\/|$))|("(?:[^"\\\n]|\\.)*"?)(?=(\s*:)?)|-?\d[\d.eE+-]*|true|false|null/g;

function coloured(text: string): ComponentChild[] {
  if (text.length > MAX_COLOURED) return [text];
  const parts: ComponentChild[] = [];
  let end = 0;
  for (const { 0: token, 1: comment, 2: string, 3: colon, index } of text.matchAll(TOKEN)) {
    if (colon) continue;
    parts.push(
      text.slice(end, index),
      <span class={comment ? 'comment' : string ? 'string' : 'literal'}>{token}</span>,
    );
    end = index + token.length;
  }
  return [...parts, text.slice(end)];
}

/** The numbers of the lines that the saved text does not have. */
function changedLines(lines: readonly string[], saved: string | undefined): number[] {
  if (saved === undefined) return [];
  const old = new Set(saved.split('\n'));
  return lines.flatMap((line, index) => (old.has(line) ? [] : [index + 1]));
}

interface Props {
  readonly draft: Draft;
  readonly faultyLines: readonly number[];
  /** Moves the caret there each time that it is a new object. */
  readonly caret: { readonly offset: number } | undefined;
}

export function Source({ draft, faultyLines, caret }: Props) {
  const { text, stored, editedAt } = draft;
  const scroller = useRef<HTMLDivElement>(null);
  const area = useRef<HTMLTextAreaElement>(null);
  const lines = useMemo(() => text.split('\n'), [text]);
  const colours = useMemo(() => coloured(text), [text]);
  const lineAt = (offset: number): number => text.slice(0, offset).split('\n').length - 1;

  const reveal = (offset: number): void => {
    const [box, top] = [scroller.current!, lineAt(offset) * LINE_HEIGHT];
    const isSeen = top >= box.scrollTop && top + 3 * LINE_HEIGHT <= box.scrollTop + box.clientHeight;
    if (!isSeen) box.scrollTop = top - box.clientHeight / 2;
    const left = (offset - text.slice(0, offset).lastIndexOf('\n')) * CHARACTER_WIDTH;
    box.scrollLeft = left < 0.75 * box.clientWidth ? 0 : left - box.clientWidth / 2;
  };
  useEffect(() => editedAt && reveal(editedAt.offset), [editedAt]);
  useEffect(() => {
    if (!caret) return;
    area.current!.setSelectionRange(caret.offset, caret.offset);
    area.current!.focus({ preventScroll: true });
    reveal(caret.offset);
  }, [caret]);

  const marks = (numbers: readonly number[], kind: string) =>
    [...new Set(numbers)]
      .slice(0, 1000)
      .map((line) => <div class={`mark ${kind}`} style={{ top: `${(line - 1) * LINE_HEIGHT}px` }} />);

  return (
    <div class="source" ref={scroller}>
      <div class="sheet">
        {marks(changedLines(lines, stored?.text), 'changed')}
        {marks(faultyLines, 'faulty')}
        <pre class="numbers" aria-hidden="true">
          {lines.map((_, index) => index + 1).join('\n')}
        </pre>
        <div class="text">
          <pre aria-hidden="true">{colours} </pre>
          <textarea
            ref={area}
            aria-label="Text of the file"
            value={text}
            wrap="off"
            spellcheck={false}
            onInput={({ currentTarget: { value, selectionStart } }) =>
              draft.replace(value, `line ${lineAt(selectionStart)}`)
            }
          />
        </div>
      </div>
    </div>
  );
}
