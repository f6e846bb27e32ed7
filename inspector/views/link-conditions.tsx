/** Latency, jitter and loss to try on one connection. */
import { useState } from 'preact/hooks';
import { ask, usePoll } from '../api.js';
import { percent } from '../format.js';
import { Problem } from '../widgets/panel.js';

interface Conditions {
  readonly latencyMs: number;
  readonly jitterMs: number;
  readonly loss: number;
}

const PRESETS: Readonly<Record<string, Conditions>> = {
  Clear: { latencyMs: 0, jitterMs: 0, loss: 0 },
  'Wi-Fi': { latencyMs: 20, jitterMs: 10, loss: 0.01 },
  Mobile: { latencyMs: 60, jitterMs: 30, loss: 0.03 },
  Awful: { latencyMs: 200, jitterMs: 80, loss: 0.15 },
};
const inMs = (value: number): string => `${value} ms`;
const SLIDERS = [
  { key: 'latencyMs', label: 'Latency', max: 1000, step: 5, format: inMs },
  { key: 'jitterMs', label: 'Jitter', max: 300, step: 5, format: inMs },
  { key: 'loss', label: 'Loss', max: 1, step: 0.01, format: percent },
] as const;

const isSame = (a: Conditions, b: Conditions): boolean => SLIDERS.every(({ key }) => a[key] === b[key]);

export function isClear(conditions: Conditions): boolean {
  return isSame(conditions, PRESETS.Clear);
}

export function LinkConditions({ room, connection }: { room: string; connection: number }) {
  const { data, refresh } = usePoll('links.list', { room }, 1000);
  // What was set last stands until the server's next answer, or a slider would spring back under the hand.
  const [draft, setDraft] = useState<{ conditions: Conditions; over: unknown; isHeld?: boolean }>();
  const [error, setError] = useState<unknown>();
  const current =
    draft && (draft.isHeld || draft.over === data)
      ? draft.conditions
      : (data?.find((link) => link.connection === connection)?.conditions ?? PRESETS.Clear);
  const set = (conditions: Conditions): void => {
    setDraft({ conditions, over: data });
    ask('links.set', { room, connection, conditions })
      .then(() => setError(undefined), setError)
      .then(refresh);
  };
  return (
    <div class="section">
      <h3>Link conditions</h3>
      <div class="row presets">
        {Object.entries(PRESETS).map(([name, preset]) => (
          <button key={name} aria-pressed={isSame(preset, current)} onClick={() => set(preset)}>
            {name}
          </button>
        ))}
      </div>
      {SLIDERS.map(({ key, label, max, step, format }) => (
        <div key={key} class="slider">
          <span class="muted">{label}</span>
          <input
            type="range"
            aria-label={label}
            min={0}
            max={max}
            step={step}
            value={current[key]}
            onInput={({ currentTarget }) =>
              setDraft({ conditions: { ...current, [key]: currentTarget.valueAsNumber }, over: data, isHeld: true })
            }
            onChange={({ currentTarget }) => set({ ...current, [key]: currentTarget.valueAsNumber })}
          />
          <span class="num">{format(current[key])}</span>
        </div>
      ))}
      <p class="muted">Each way, on top of the real network.</p>
      <Problem error={error} />
    </div>
  );
}
