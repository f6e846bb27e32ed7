/** One recording: a map of its world, its timeline, and its trees and values at that tick. */
import { useEffect, useMemo, useRef, useState } from 'preact/hooks';
import type { Area } from '../../src/inspector/map.js';
import { type Answer, usePoll } from '../api.js';
import { count } from '../format.js';
import { go, paramOf, useId } from '../route.js';
import { Empty, Panel, Problem } from '../widgets/panel.js';
import { Swatch } from '../widgets/swatch.js';
import { WorldPanel } from '../widgets/world-panel.js';
import { MapCanvas } from './map-canvas.js';
import { areaOf, type Camera, cameraOn, KIND_COLORS, type MapData, type Size } from './map-drawing.js';
import { Timeline } from './replay-timeline.js';

type Moment = Answer<'replays.at'>;

const VIEWER = Math.random().toString(36).slice(2);
/** Often enough to keep the replay open. */
const RENEW_MS = 5000;
/** Browsers limit how often the address may change. */
const ADDRESS_MS = 300;
const MARGIN = 2;

/** Asks for one moment at a time, so that a slow server skips ticks and is not flooded. */
function useMoment(name: string, wanted: { opening: number; tick: number; area: Area | undefined }) {
  const [asked, setAsked] = useState(wanted);
  const answer = usePoll('replays.at', { viewer: VIEWER, name, ...asked }, RENEW_MS);
  const isAnswered = answer.data !== undefined || answer.error !== undefined;
  useEffect(() => void (isAnswered && setAsked(wanted)), [isAnswered, JSON.stringify(wanted)]);
  const last = useRef(answer);
  if (isAnswered) last.current = answer;
  return last.current;
}

function mapOf({ places: { dots, stride, kinds, owned, extent } }: Moment): MapData {
  const views = owned.map(({ owner, ...place }) => ({ connection: owner, follows: [{ ...place, radius: null }] }));
  const nothing = { cell: 0, merged: 1, tiles: [], named: [], namedCount: 0, cluster: undefined };
  return { ...nothing, extent, found: { dots, stride, kinds }, views };
}

/** All that has been seen so far, so that the camera does not follow whatever moves furthest. */
function useExtent(seen: Area | undefined): Area | undefined {
  const all = useRef<Area>(undefined);
  if (seen) {
    const [left, top, right, bottom] = all.current ?? seen;
    all.current = [
      Math.min(left, seen[0] - MARGIN),
      Math.min(top, seen[1] - MARGIN),
      Math.max(right, seen[2] + MARGIN),
      Math.max(bottom, seen[3] + MARGIN),
    ];
  }
  return all.current;
}

function Key({ places: { kinds, stride } }: Moment) {
  return (
    <div class="key">
      {kinds.toSorted().map((kind) => (
        <span key={kind}>
          <Swatch color={KIND_COLORS.of(kind)} />
          {kind}
        </span>
      ))}
      {stride > 1 && <span class="muted">One entity in {count(stride)} is drawn. Zoom in for all.</span>}
    </div>
  );
}

export function Player({ name, fileBytes }: { name: string; fileBytes: number | undefined }) {
  const [position, setPosition] = useState(() => Math.min(Number(paramOf('tick')?.match(/^\d+$/) ?? 0), 2 ** 52));
  const [isPlaying, setPlaying] = useState(false);
  const [opening, setOpening] = useState(0);
  const [entity, choose] = useId('entity');
  const [size, setSize] = useState<Size>();
  /** Undefined while it shows everything. */
  const [moved, setCamera] = useState<Camera>();
  const area = moved && size && areaOf(moved, size);
  const { data: moment, error } = useMoment(name, { opening, tick: Math.floor(position), area });
  const extent = useExtent(moment?.places.extent);
  const scene = useMemo(() => {
    const camera = moved ?? (extent && size && cameraOn(extent, size));
    return moment && camera && { data: mapOf(moment), camera, connection: moment.connection, entity };
  }, [moment, moved, size, entity]);
  const restingTick = isPlaying ? undefined : moment?.tick;
  useEffect(() => {
    if (restingTick === undefined) return;
    const timer = setTimeout(() => go({ tick: restingTick }), ADDRESS_MS);
    return () => clearTimeout(timer);
  }, [restingTick]);

  if (!moment) {
    return <Panel title="Replay">{error ? <Problem error={error} /> : <Empty>Opening…</Empty>}</Panel>;
  }
  const actions = (
    <>
      <span class="muted subject" title={moment.metadata}>
        {moment.connection === undefined ? 'The whole room' : `What connection ${moment.connection} got`}
      </span>
      <span class="badge accent">Tick {count(moment.tick)}</span>
      {fileBytes !== undefined && fileBytes !== moment.bytes && (
        <button title="The file has changed since it was opened." onClick={() => setOpening(opening + 1)}>
          Open again
        </button>
      )}
      <button disabled={!moved} onClick={() => setCamera(undefined)}>
        Show all
      </button>
    </>
  );
  return (
    <div class="stack player">
      <Panel title="Replay" actions={actions} flush>
        <div class="stage">
          <MapCanvas scene={scene} size={size} onSize={setSize} onCamera={setCamera} onChoose={choose} />
          {scene ? <Key {...moment} /> : !extent && <Empty>Nothing here has a place to draw.</Empty>}
        </div>
        {moment.cutOff && (
          <p role="note" class="cut warn">
            This recording is cut off after tick {count(moment.lastTick)}: it was not stopped, or was not copied whole.
          </p>
        )}
        <Timeline
          range={moment}
          position={position}
          isPlaying={isPlaying}
          onPosition={setPosition}
          onPlaying={setPlaying}
        />
      </Panel>
      <div class="world">
        <WorldPanel world={moment.world} moment={restingTick} />
      </div>
    </div>
  );
}
