/** The map under the pointer: dragging, zooming, pointing at a cell and choosing an entity. */
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import { count } from '../format.js';
import { areaOf, type Camera, drawMap, type MapData, type Scene, type Size } from './map-drawing.js';

interface Props {
  readonly scene: Scene | undefined;
  readonly size: Size | undefined;
  readonly onSize: (size: Size) => void;
  readonly onCamera: (camera: Camera) => void;
  readonly onChoose: (entity: number | undefined) => void;
}

const REACH_PX = 10;
const DRAG_PX = 4;
const [LEAST_SCALE, MOST_SCALE] = [1e-9, 1e4];

function dotAt({ data, camera }: Scene, [x, y]: readonly number[]) {
  let [nearest, least] = [-1, REACH_PX / camera.scale];
  data.found?.dots.forEach((dot, i) => {
    const distance = Math.hypot(dot[1] - x, dot[2] - y);
    if (distance < least) [nearest, least] = [i, distance];
  });
  return nearest < 0
    ? undefined
    : { id: data.found!.dots[nearest][0], name: data.found!.kinds[data.found!.dots[nearest][3]] };
}

function tileText({ tiles, cell, merged }: MapData, point: readonly number[]): string[] {
  const [column, row] = point.map((at) => Math.floor(at / cell / merged));
  const tile = tiles.find(({ x, y }) => x === column && y === row);
  if (!tile) return [];
  return [
    merged > 1 ? `${merged} × ${merged} cells` : `cell:${column},${row}`,
    `entities: ${count(tile.entities)}`,
    `views: ${tile.holders}`,
    ...(tile.server === undefined ? [] : [`server: ${tile.server}`]),
  ];
}

export function MapCanvas({ scene, size, onSize, onCamera, onChoose }: Props) {
  const canvas = useRef<HTMLCanvasElement>(null);
  const drag = useRef<{ x: number; y: number; from: Camera; hasMoved: boolean }>(undefined);
  const [point, setPoint] = useState<readonly number[]>();
  useLayoutEffect(() => {
    const observer = new ResizeObserver(([{ contentRect }]) => contentRect.width > 0 && onSize(contentRect));
    observer.observe(canvas.current!);
    return () => observer.disconnect();
  }, []);
  useLayoutEffect(() => scene && size && drawMap(canvas.current!, size, scene), [scene, size]);

  const pointOf = ({ offsetX, offsetY }: MouseEvent): number[] => {
    const [left, top] = areaOf(scene!.camera, size!);
    return [left + offsetX / scene!.camera.scale, top + offsetY / scene!.camera.scale];
  };
  const zoom = (event: WheelEvent): void => {
    const { x, y, scale } = scene!.camera;
    const next = Math.min(MOST_SCALE, Math.max(LEAST_SCALE, scale * 2 ** (-event.deltaY / 300)));
    const [atX, atY] = pointOf(event);
    event.preventDefault();
    onCamera({ x: atX + ((x - atX) * scale) / next, y: atY + ((y - atY) * scale) / next, scale: next });
  };
  const press = ({ clientX, clientY, pointerId }: PointerEvent): void => {
    canvas.current!.setPointerCapture(pointerId);
    drag.current = { x: clientX, y: clientY, from: scene!.camera, hasMoved: false };
  };
  const move = (event: PointerEvent): void => {
    if (!drag.current) return setPoint(pointOf(event));
    const { x, y, from } = drag.current;
    const [dx, dy] = [event.clientX - x, event.clientY - y];
    drag.current.hasMoved ||= Math.hypot(dx, dy) > DRAG_PX;
    if (drag.current.hasMoved) onCamera({ ...from, x: from.x - dx / from.scale, y: from.y - dy / from.scale });
  };
  const release = (event: PointerEvent): void => {
    if (drag.current?.hasMoved === false) onChoose(dotAt(scene!, pointOf(event))?.id);
    drag.current = undefined;
  };
  const dot = scene && point && dotAt(scene, point);
  const words = scene &&
    point && [
      point.map((at) => at.toFixed(1)).join(', '),
      ...tileText(scene.data, point),
      ...(dot ? [`${dot.name} #${dot.id}`] : []),
    ];
  const handlers = { onWheel: zoom, onPointerDown: press, onPointerMove: move, onPointerUp: release };
  return (
    <>
      <canvas ref={canvas} class="map" onPointerLeave={() => setPoint(undefined)} {...(scene && handlers)} />
      {scene && (
        <div class="readout">
          {words?.join(' · ') ??
            `Drag to move, scroll to zoom${scene.data.found ? ', click an entity' : ' in to the entities'}.`}
        </div>
      )}
    </>
  );
}
