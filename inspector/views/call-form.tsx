/** Makes a call by hand, with a form that comes from the types of its arguments. */
import { useState } from 'preact/hooks';
import { ask, usePoll } from '../api.js';
import { useId } from '../route.js';
import { useAssetNames } from '../widgets/asset-names.js';
import { Panel, Problem } from '../widgets/panel.js';
import { ValueEditor } from '../widgets/value-editor.js';

interface Props {
  readonly room: string;
  readonly name: string;
  readonly to: string;
  readonly isRpc: boolean;
}

interface Way {
  readonly label: string;
  readonly from?: number;
  readonly to?: number;
}

/** Who can make a call, and for whom. */
function waysOf({ to, isRpc }: Props, ids: readonly number[]): Way[] {
  const up = to === 'server' || to === 'both' ? ids.map((id) => ({ label: `As connection ${id}`, from: id })) : [];
  if (isRpc) return [...up, { label: 'As the server' }];
  if (to === 'server') return up;
  return [{ label: 'To every client' }, ...ids.map((id) => ({ label: `To connection ${id}`, to: id })), ...up];
}

export function CallForm(props: Props) {
  const { room, name, isRpc } = props;
  const players = usePoll('rooms.players', { room }, 1000).data;
  const namesFor = useAssetNames(room);
  const [[connection], [inHand]] = [useId('connection'), useId('entity')];
  const [wayLabel, chooseWay] = useState(`As connection ${connection}`);
  const [chosen, choose] = useState(inHand);
  const [values, setValues] = useState<unknown>();
  const [outcome, setOutcome] = useState<{ text?: string; error?: unknown }>({});
  const ways = waysOf(props, players?.map(({ id }) => id) ?? []);
  const way = ways.find(({ label }) => label === wayLabel) ?? ways.at(0);
  const { data, error } = usePoll('calls.form', players && { room, name, entity: chosen, from: way?.from }, 1000, true);
  const entity = (data?.targets?.find(({ id }) => id === chosen) ?? data?.targets?.[0])?.id;
  const obstacle = !way ? 'No client is connected.' : isRpc && entity === undefined && 'No entity has this RPC.';
  const make = (): void => {
    setOutcome({ text: 'Waiting…' });
    ask('calls.make', { room, name, entity, from: way!.from, to: way!.to, values: values ?? data!.shape.initial }).then(
      ({ result }) => setOutcome({ text: result === undefined ? 'Made.' : `Result: ${result}` }),
      (error: unknown) => setOutcome({ error }),
    );
  };
  return (
    <Panel title={`Try ${name}`} class="fit try">
      {data && (
        <>
          {way && (
            <label class="field">
              <span>Route</span>
              <select aria-label="Route" value={way.label} onChange={(event) => chooseWay(event.currentTarget.value)}>
                {ways.map(({ label }) => (
                  <option key={label}>{label}</option>
                ))}
              </select>
            </label>
          )}
          {entity !== undefined && (
            <label class="field">
              <span>On</span>
              <select aria-label="On" value={entity} onChange={(event) => choose(Number(event.currentTarget.value))}>
                {data.targets!.map(({ id, name, owner }) => (
                  <option key={id} value={id}>
                    {name} #{id} {owner !== undefined && `@${owner}`}
                  </option>
                ))}
              </select>
            </label>
          )}
          <ValueEditor shape={data.shape} value={values} label={name} namesFor={namesFor} onChange={setValues} />
          <div class="row">
            <button class="primary" disabled={Boolean(obstacle)} onClick={make}>
              {isRpc ? 'Call' : 'Send'}
            </button>
            <output class="muted">{obstacle || outcome.text}</output>
          </div>
        </>
      )}
      <Problem error={error ?? outcome.error} />
    </Panel>
  );
}
