/** The host's rooms, the connections of one, and the conditions of one connection's link. */
import { useMemo, useRef } from 'preact/hooks';
import { type Answer, ask, usePoll } from '../api.js';
import { bytes, count, duration, percent } from '../format.js';
import { go, useId } from '../route.js';
import { EntityLink } from '../widgets/entity-link.js';
import { Empty, Facts, Panel, Problem } from '../widgets/panel.js';
import { Table } from '../widgets/table.js';
import { isClear, LinkConditions } from './link-conditions.js';
import type { RoomRow, ViewProps } from './view.js';

type Connections = Answer<'rooms.connections'>;

const ROOM_FIGURES = ['Players', 'Entities', 'Tick', 'Rate', 'Age'];
const LINK_FIGURES = ['Round trip', 'Loss', 'To client', 'From client'];

/** These fail only for what has ended, which the next answer shows. */
const act = (asked: Promise<unknown>): void => void asked.catch(() => {});

/** The process, and the ticks of one room. */
function Load({ room }: { room: RoomRow }) {
  const { data } = usePoll('load.get', { room: room.id }, 1000);
  const last = useRef<typeof data>(undefined);
  const cpu = useMemo(() => {
    const before = last.current;
    last.current = data;
    return data && before && percent((data.cpuMs - before.cpuMs) / (data.atMs - before.atMs));
  }, [data]);
  const tick = data?.tick;
  const figures = {
    'Mean tick': tick && `${duration(tick.meanMs)} of ${duration(1000 / room.tickRate)}`,
    'Longest tick': tick && duration(tick.longestMs),
    'Process CPU': cpu,
    'Process memory': data && bytes(data.memoryBytes),
  };
  return (
    <div class="figures">
      {Object.entries(figures).map(([name, text]) => (
        <section key={name} class="panel" aria-label={name}>
          <span class="muted">{name}</span>
          <strong class="large">{text ?? '…'}</strong>
        </section>
      ))}
    </div>
  );
}

function RoomActions({ room: { id: room, kind, isLocked, isPermanent } }: { room: RoomRow }) {
  const stop = (): void => {
    if (confirm(`Stop this ${kind} room, and end the session of each of its players?`))
      act(ask('rooms.stop', { room }));
  };
  return (
    <>
      <button onClick={() => act(ask('rooms.lock', { room, isLocked: !isLocked }))}>
        {isLocked ? 'Unlock' : 'Lock'}
      </button>
      {!isPermanent && <button onClick={stop}>Stop</button>}
    </>
  );
}

function RoomTable({ chosen }: { chosen: string }) {
  const { data: rooms = [] } = usePoll('rooms.list', {}, 1000);
  return (
    <Table head={['Kind', 'Id', '', ...ROOM_FIGURES]} numbers={ROOM_FIGURES}>
      {rooms.map((room) => (
        <tr
          key={room.id}
          class={`choice ${room.id === chosen ? 'selected' : ''}`}
          onClick={() => go({ room: room.id, entity: undefined, connection: undefined })}
        >
          <td>{room.kind}</td>
          <td class="mono">{room.id}</td>
          <td class="rest">
            {room.isLocked && <span class="badge warn">locked</span>}{' '}
            {room.isPrivate && <span class="badge">private</span>}{' '}
            {room.isShared && <span class="badge accent">cluster</span>}{' '}
            {room.reserved > 0 && <span class="badge">{room.reserved} reserved</span>}
          </td>
          <td class="num">
            {room.players}
            {room.capacity !== null && <span class="muted"> / {room.capacity}</span>}
          </td>
          <td class="num">{count(room.entities)}</td>
          <td class="num">{count(room.tick)}</td>
          <td class="num">{room.tickRate} Hz</td>
          <td class="num">{duration(room.ageMs)}</td>
        </tr>
      ))}
    </Table>
  );
}

/** Bytes a second since the answer before, by connection. */
function useRates(data: Connections | undefined): Map<number, { down: number; up: number }> {
  const last = useRef<Connections>(undefined);
  return useMemo(() => {
    const before = new Map(last.current?.connections.map(({ id, stats }) => [id, stats]));
    const seconds = ((data?.atMs ?? 0) - (last.current?.atMs ?? 0)) / 1000;
    const rates = new Map<number, { down: number; up: number }>();
    last.current = data;
    for (const { id, stats } of data?.connections ?? []) {
      const old = before.get(id);
      const rateOf = (key: 'bytesSent' | 'bytesReceived'): number => (stats[key] - old![key]) / seconds;
      if (old) rates.set(id, { down: rateOf('bytesSent'), up: rateOf('bytesReceived') });
    }
    return rates;
  }, [data]);
}

function ConnectionDetail({ room, connection }: { room: string; connection: number }) {
  const { data, error } = usePoll('rooms.connection', { room, connection });
  const actions = (
    <>
      <button
        title="Closes its transport, as a network would"
        onClick={() => act(ask('links.drop', { room, connection }))}
      >
        Drop
      </button>
      <button title="Ends its session" onClick={() => act(ask('rooms.kick', { room, connection }))}>
        Kick
      </button>
    </>
  );
  const mono = (text: string | undefined) => text && <span class="mono">{text}</span>;
  return (
    <Panel title={`Connection ${connection}`} class="side" actions={data && actions} flush>
      {error && <Empty>{error}</Empty>}
      {data && (
        <>
          <LinkConditions room={room} connection={connection} />
          <div class="section">
            <h3>Session</h3>
            <Facts
              of={{
                'Joined with': mono(data.join),
                Auth: mono(data.auth),
                Seat: mono(data.seat),
                Owns: data.ownedCount > 0 && (
                  <>
                    {data.owned.map((entity) => (
                      <div key={entity.id}>
                        <EntityLink {...entity} />
                      </div>
                    ))}
                    {data.ownedCount > data.owned.length && `and ${count(data.ownedCount - data.owned.length)} more`}
                  </>
                ),
                Sent: `${bytes(data.stats.bytesSent)} in ${count(data.stats.packetsSent)} packets`,
                Received: `${bytes(data.stats.bytesReceived)} in ${count(data.stats.packetsReceived)} packets`,
                Queued: bytes(data.stats.queuedBytes),
                Jitter: duration(data.stats.jitterMs),
                Budget: data.budget && `${bytes(data.budget)}/s`,
                'Dropped calls': data.stats.droppedCalls,
              }}
            />
          </div>
          <div class="section">
            <h3>View</h3>
            <Facts
              of={{
                Follows:
                  data.follows.length > 0 &&
                  data.follows.map(({ radius, ...entity }) => (
                    <div key={entity.id}>
                      <EntityLink {...entity} /> within {radius}
                    </div>
                  )),
                'Subscribes to': data.subscriptions.join(', '),
                Audiences: data.audiences.join(', '),
                'Feeds held': count(data.feeds),
              }}
            />
          </div>
        </>
      )}
    </Panel>
  );
}

export function RoomsView({ room: chosenRoom }: ViewProps) {
  const room = chosenRoom!.id;
  const { data, error } = usePoll('rooms.connections', { room }, 1000);
  const links = usePoll('links.list', { room }, 1000).data;
  const rates = useRates(data);
  const [chosen, choose] = useId('connection');
  const connection = (data?.connections.find(({ id }) => id === chosen) ?? data?.connections[0])?.id;
  const total = [...rates.values()].reduce((sum, { down }) => sum + down, 0);
  const text = (value: string | undefined) => value !== '{}' && value !== 'null' && value;
  const [options, metadata] = [text(data?.options), text(data?.metadata)];
  return (
    <>
      <div class="stack">
        <Load room={chosenRoom!} />
        <Panel title="Rooms" class="fit" actions={<RoomActions room={chosenRoom!} />} flush>
          <RoomTable chosen={room} />
        </Panel>
        <Panel title="Connections" actions={rates.size > 0 && <span class="muted">{bytes(total)}/s to all</span>} flush>
          <Problem error={error} />
          {(options || metadata) && (
            <div class="section">
              <Facts of={{ 'Room options': options, Metadata: metadata }} />
            </div>
          )}
          {data?.connections.length === 0 ? (
            <Empty>No client is connected.</Empty>
          ) : (
            <Table head={['Id', 'State', 'Joined with', 'Lane', ...LINK_FIGURES]} numbers={LINK_FIGURES}>
              {data?.connections.map(({ id, state, join, stats }) => (
                <tr key={id} class={`choice ${id === connection ? 'selected' : ''}`} onClick={() => choose(id)}>
                  <td>{id}</td>
                  <td>
                    <span class={`badge ${state === 'open' ? 'good' : 'warn'}`}>{state}</span>{' '}
                    {links?.some((link) => link.connection === id && !isClear(link.conditions)) && (
                      <span class="badge warn">bad link</span>
                    )}
                  </td>
                  <td class="rest mono">{join}</td>
                  <td>{stats.lane}</td>
                  <td class="num">{duration(stats.roundTripMs)}</td>
                  <td class="num">{percent(stats.loss)}</td>
                  <td class="num">{rates.has(id) && `${bytes(rates.get(id)!.down)}/s`}</td>
                  <td class="num">{rates.has(id) && `${bytes(rates.get(id)!.up)}/s`}</td>
                </tr>
              ))}
            </Table>
          )}
        </Panel>
      </div>
      {connection !== undefined && <ConnectionDetail key={connection} room={room} connection={connection} />}
    </>
  );
}
