/** Calls as they pass the server, those that it dropped, and those that wait on a client. */
import { useState } from 'preact/hooks';
import { type Answer, usePoll } from '../api.js';
import { count, duration } from '../format.js';
import { useConnection } from '../widgets/connection-choice.js';
import { EntityLink } from '../widgets/entity-link.js';
import { Empty, Panel, Problem } from '../widgets/panel.js';
import { Table } from '../widgets/table.js';
import { CallForm } from './call-form.js';
import type { ViewProps } from './view.js';

function Waitlist({ room }: { room: string }) {
  const { connection, choice, isNobody } = useConnection(room);
  const { data, error } = usePoll('twin.waitlist', connection === undefined ? undefined : { room, connection }, 250);
  const idle = isNobody ? 'No client is connected.' : data?.state === 'watching' ? 'Nothing waits.' : 'Looking…';
  return (
    <Panel title="Waitlist" actions={choice} flush>
      {data && data.waiting.length > 0 && (
        <Table head={['Call', 'On', 'Waits for', 'Waited']} numbers={['Waited']}>
          {data.waiting.map(({ name, entity, args, missing, waitedMs }, i) => (
            <tr key={i} title={args}>
              <td>{name}</td>
              <td>{entity && <EntityLink {...entity} />}</td>
              <td class="rest">
                {missing.length > 0 ? missing.map((id) => <EntityLink key={id} id={id} />) : 'an earlier call'}
              </td>
              <td class="num">{duration(waitedMs)}</td>
            </tr>
          ))}
        </Table>
      )}
      {data?.expired.toReversed().map(({ tick, message }, i) => (
        <div key={i} class="section">
          <span class="badge warn">gave up at tick {count(tick)}</span> {message}
        </div>
      ))}
      {!data?.waiting.length && !data?.expired.length && <Empty>{error ?? idle}</Empty>}
    </Panel>
  );
}

export function CallsView({ room }: ViewProps) {
  const [only, setOnly] = useState<string>();
  const [frozen, freeze] = useState<Answer<'calls.recent'>>();
  const { data: live, error } = usePoll('calls.recent', { room: room!.id, name: only }, 500, true);
  const data = frozen ?? live;
  const kind = live?.kinds.find(({ name }) => name === only);
  const pause = (
    <button aria-pressed={frozen !== undefined} onClick={() => freeze(frozen ? undefined : live)}>
      Pause
    </button>
  );
  const choose = (name: string): void => {
    setOnly(name === only ? undefined : name);
    freeze(undefined);
  };
  return (
    <>
      <div class="stack side kinds">
        <Panel title="RPCs and messages" flush>
          <Problem error={error} />
          <Table head={['Name', 'To', 'Made', 'Dropped']} numbers={['Made', 'Dropped']}>
            {data?.kinds.map(({ name, to, made, dropped }) => (
              <tr key={name} class={`choice ${name === only ? 'selected' : ''}`} onClick={() => choose(name)}>
                <td class="rest" title={name}>
                  {name}
                </td>
                <td class="muted">{to}</td>
                <td class={made > 0 ? 'num' : 'num muted'}>{count(made)}</td>
                <td class={dropped > 0 ? 'num bad' : 'num muted'}>{count(dropped)}</td>
              </tr>
            ))}
          </Table>
        </Panel>
        {kind ? (
          <CallForm key={kind.name} room={room!.id} {...kind} />
        ) : (
          <Panel title="Try a call" class="fit">
            <span class="muted">Choose one above to see only its calls, and to make one.</span>
          </Panel>
        )}
      </div>
      <div class="stack">
        <Panel title="Calls" class="tall" actions={pause} flush>
          {data?.made.length ? (
            <Table head={['Tick', 'Call', 'Client', 'On', 'Arguments']} numbers={['Tick']}>
              {data.made.map(({ serial, tick, name, direction, peers, entity, args }) => (
                <tr key={serial}>
                  <td class="num muted">{count(tick)}</td>
                  <td>{name}</td>
                  <td>
                    <span class={`badge ${direction === 'in' ? 'accent' : ''}`}>
                      {direction === 'in' ? 'from' : 'to'} {peers}
                    </span>
                  </td>
                  <td>{entity && <EntityLink {...entity} />}</td>
                  <td class="rest mono" title={args}>
                    {args}
                  </td>
                </tr>
              ))}
            </Table>
          ) : (
            <Empty>No call has been made since this view was opened.</Empty>
          )}
        </Panel>
        <Panel title="Dropped calls" flush>
          {data?.dropped.length ? (
            <Table head={['Tick', 'Call', 'Client', 'Why']} numbers={['Tick']}>
              {data.dropped.map(({ serial, tick, name, connection, reason }) => (
                <tr key={serial}>
                  <td class="num muted">{count(tick)}</td>
                  <td>{name}</td>
                  <td>{connection !== undefined && <span class="badge">@{connection}</span>}</td>
                  <td class="rest" title={reason}>
                    {reason}
                  </td>
                </tr>
              ))}
            </Table>
          ) : (
            <Empty>The server has dropped no call.</Empty>
          )}
        </Panel>
        <Waitlist room={room!.id} />
      </div>
    </>
  );
}
