/** A map of a room's containers, the views on them and the servers that have them. */
import { useEffect, useMemo, useState } from 'preact/hooks';
import type { Area } from '../../src/inspector/map.js';
import { usePoll } from '../api.js';
import { count } from '../format.js';
import { useId } from '../route.js';
import { useConnection } from '../widgets/connection-choice.js';
import { EntityLink } from '../widgets/entity-link.js';
import { Empty, Facts, Panel, Problem } from '../widgets/panel.js';
import { Swatch } from '../widgets/swatch.js';
import { Table } from '../widgets/table.js';
import { Verdicts } from '../widgets/verdicts.js';
import { MapCanvas } from './map-canvas.js';
import { areaOf, type Camera, cameraOn, KIND_COLORS, type MapData, SERVER_COLORS, type Size } from './map-drawing.js';
import type { ViewProps } from './view.js';

/** The server is asked for a new area once the camera has rested for this long. */
const REST_MS = 80;

function Servers({ cluster: { servers, stats } }: { cluster: NonNullable<MapData['cluster']> }) {
  return (
    <Panel title="Servers" class="fit" flush>
      <Table head={['Name', 'Containers', 'Entities']} numbers={['Containers', 'Entities']}>
        {servers.map(({ name, state, containers, entities, isThis }, i) => (
          <tr key={i}>
            <td class="rest">
              <Swatch color={SERVER_COLORS.of(name)} />
              {name} {isThis && <span class="badge accent">this</span>}{' '}
              {state !== 'live' && <span class="badge warn">{state}</span>}
            </td>
            <td class="num">{count(containers)}</td>
            <td class="num">{count(entities)}</td>
          </tr>
        ))}
      </Table>
      <div class="section">
        <Facts of={{ 'Ghosts here': count(stats.ghosts), Handovers: count(stats.handovers) }} />
      </div>
    </Panel>
  );
}

function Named({ data: { named, namedCount } }: { data: MapData }) {
  return (
    <Panel title="Named containers" flush>
      <Table head={['Name', 'Entities', 'Views']} numbers={['Entities', 'Views']}>
        {named.map(({ name, server, entities, holders, isHeld }) => (
          <tr key={name}>
            <td class="rest" title={server}>
              {server !== undefined && <Swatch color={SERVER_COLORS.of(server)} />}
              {name} {isHeld && <span class="badge accent">held</span>}
            </td>
            <td class="num">{count(entities)}</td>
            <td class="num">{count(holders)}</td>
          </tr>
        ))}
      </Table>
      {namedCount > named.length && <div class="section muted">And {count(namedCount - named.length)} more.</div>}
    </Panel>
  );
}

function Key({ data: { cell, found, cluster }, hasView }: { data: MapData; hasView: boolean }) {
  return (
    <Panel title="Key" class="fit">
      {cell > 0 && (
        <p class="muted">
          Cells are {cell} wide, and shaded by how much is in them.
          {cluster && ' Each has the colour of its server. Only what this server has is drawn.'}
          {hasView && ' What the connection holds is outlined, and the rest is pale. A circle is the radius of a view.'}
        </p>
      )}
      {found && found.stride > 1 && <p class="muted">One entity in {found.stride} is drawn. Zoom in for all.</p>}
      <div class="key">
        {found?.kinds.toSorted().map((kind) => (
          <span key={kind}>
            <Swatch color={KIND_COLORS.of(kind)} />
            {kind}
          </span>
        ))}
      </div>
    </Panel>
  );
}

export function MapView({ room: chosenRoom }: ViewProps) {
  const room = chosenRoom!.id;
  const { connection, choice } = useConnection(room);
  const [entity, choose] = useId('entity');
  const [size, setSize] = useState<Size>();
  /** Undefined while it shows everything. */
  const [moved, setCamera] = useState<Camera>();
  const [area, setArea] = useState<Area>();
  useEffect(() => {
    const timer = setTimeout(() => setArea(moved && size && areaOf(moved, size)), REST_MS);
    return () => clearTimeout(timer);
  }, [moved, size]);
  const { data, error } = usePoll('map.get', { room, connection, area }, 300, true);
  const scene = useMemo(() => {
    const camera = moved ?? (data?.extent && size && cameraOn(data.extent, size));
    return data && camera && { data, camera, connection, entity };
  }, [data, moved, size, connection, entity]);
  const followed = data?.views.find((view) => view.connection === connection)?.follows[0];
  const find = (): void => {
    const { x, y, radius } = followed!;
    const reach = 1.3 * ((radius ?? 50) + data!.cell) || 10;
    setCamera(cameraOn([x - reach, y - reach, x + reach, y + reach], size!));
  };
  const actions = (
    <>
      {entity !== undefined && <EntityLink id={entity} name="Open" />}
      <button disabled={!moved} onClick={() => setCamera(undefined)}>
        Show all
      </button>
      <button disabled={!followed} onClick={find}>
        Go to view
      </button>
      {choice}
    </>
  );
  return (
    <>
      <Panel title="Map" actions={actions} flush>
        <MapCanvas scene={scene} size={size} onSize={setSize} onCamera={setCamera} onChoose={choose} />
        <Problem error={error} />
        {data && !scene && <Empty>Nothing here has a place. Give it a Transform2D or Transform3D.</Empty>}
      </Panel>
      <div class="stack side">
        {data && scene && <Key data={data} hasView={connection !== undefined} />}
        {data?.cluster && <Servers cluster={data.cluster} />}
        {data && <Named data={data} />}
        {entity !== undefined && <Verdicts room={room} entity={entity} />}
      </div>
    </>
  );
}
