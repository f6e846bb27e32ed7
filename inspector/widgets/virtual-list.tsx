/** A list of any length that draws only the rows in sight. */
import type { ComponentChildren } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';

const ROW_PX = 24;
/** Ranges move by this many rows at a time, with as many to spare on each side. */
const STRIDE = 20;

interface Props {
  readonly count: number;
  readonly renderRow: (index: number) => ComponentChildren;
  /** Told which rows are drawn, so that it can fetch them. */
  readonly onRange?: (from: number, count: number) => void;
  /** Each new object brings that row into sight. */
  readonly reveal?: { readonly row: number };
}

export function VirtualList({ count, renderRow, onRange, reveal }: Props) {
  const box = useRef<HTMLDivElement>(null);
  const [from, setFrom] = useState(0);
  const [size, setSize] = useState(4 * STRIDE);
  const measure = (): void => {
    const { scrollTop, clientHeight } = box.current!;
    setFrom(Math.max(0, Math.floor(scrollTop / ROW_PX / STRIDE) - 1) * STRIDE);
    setSize((Math.ceil(clientHeight / ROW_PX / STRIDE) + 3) * STRIDE);
  };
  useLayoutEffect(() => {
    const observer = new ResizeObserver(() => box.current && measure());
    observer.observe(box.current!);
    return () => observer.disconnect();
  }, []);
  useLayoutEffect(() => void onRange?.(from, size), [from, size]);
  useLayoutEffect(() => {
    const list = box.current!;
    const top = (reveal?.row ?? -1) * ROW_PX;
    if (top < 0 || (top >= list.scrollTop && top + ROW_PX <= list.scrollTop + list.clientHeight)) return;
    list.scrollTop = top - list.clientHeight / 2;
  }, [reveal]);
  const rows = Array.from({ length: Math.max(0, Math.min(size, count - from)) }, (_, i) => from + i);
  return (
    <div class="virtual" ref={box} onScroll={measure}>
      <div style={{ height: `${count * ROW_PX}px`, paddingTop: `${Math.min(from, count) * ROW_PX}px` }}>
        {rows.map((index) => (
          <div key={index} class="line">
            {renderRow(index)}
          </div>
        ))}
      </div>
    </div>
  );
}
