/** A replay's controls, and the clock that moves it while it plays. */
import { useEffect, useState } from 'preact/hooks';

interface Props {
  readonly range: { readonly firstTick: number; readonly lastTick: number; readonly tickRate: number };
  /** It has a fraction while it plays. */
  readonly position: number;
  readonly isPlaying: boolean;
  readonly onPosition: (change: (position: number) => number) => void;
  readonly onPlaying: (isPlaying: boolean) => void;
}

const SPEEDS = [0.1, 0.25, 0.5, 1, 2, 4, 16];
const FRAME_MS = 33;
/** A tab that was hidden goes on from where it was. */
const LONGEST_STEP_MS = 250;

function clockText(seconds: number): string {
  const tenths = Math.floor(10 * seconds + 1e-6);
  return `${Math.floor(tenths / 600)}:${((tenths % 600) / 10).toFixed(1).padStart(4, '0')}`;
}

export function Timeline({ range, position, isPlaying, onPosition, onPlaying }: Props) {
  const { firstTick, lastTick, tickRate } = range;
  const [speed, setSpeed] = useState(1);
  const within = (tick: number): number => Math.max(firstTick, Math.min(lastTick, tick));
  const tick = within(Math.floor(position));
  useEffect(() => {
    if (!isPlaying) return;
    let lastMs = performance.now();
    const timer = setInterval(() => {
      const passedMs = Math.min(LONGEST_STEP_MS, performance.now() - lastMs);
      lastMs = performance.now();
      onPosition((before) => within(within(before) + (passedMs * speed * tickRate) / 1000));
    }, FRAME_MS);
    return () => clearInterval(timer);
  }, [isPlaying, speed, lastTick]);
  useEffect(() => void (tick === lastTick && onPlaying(false)), [tick, isPlaying]);
  const toggle = (): void => {
    if (!isPlaying && tick === lastTick) onPosition(() => firstTick);
    onPlaying(!isPlaying);
  };
  const step = (ticks: number): void => {
    onPlaying(false);
    onPosition((before) => within(within(Math.floor(before)) + ticks));
  };
  return (
    <div class="row timeline">
      <button class="primary" onClick={toggle}>
        {isPlaying ? 'Pause' : 'Play'}
      </button>
      <button title="One tick back" disabled={tick === firstTick} onClick={() => step(-1)}>
        −1
      </button>
      <button title="One tick on" disabled={tick === lastTick} onClick={() => step(1)}>
        +1
      </button>
      <input
        type="range"
        aria-label="Timeline"
        min={firstTick}
        max={lastTick}
        value={tick}
        onInput={({ currentTarget: { valueAsNumber } }) => onPosition(() => valueAsNumber)}
      />
      <span class="num">
        {clockText((tick - firstTick) / tickRate)}{' '}
        <span class="muted">/ {clockText((lastTick - firstTick) / tickRate)}</span>
      </span>
      <select aria-label="Speed" value={speed} onChange={(event) => setSpeed(Number(event.currentTarget.value))}>
        {SPEEDS.map((one) => (
          <option key={one} value={one}>
            {one}×
          </option>
        ))}
      </select>
    </div>
  );
}
