/** Turns the keyboard, and a drag of the mouse or a finger, into the input of the `run` simulation. */
import type { Vec2 } from 'replicore';

/** A drag of this many pixels is full speed. */
const FULL_DRAG = 40;

export function listenToControls(canvas: HTMLCanvasElement): () => { move: Vec2; dash: boolean } {
  const held = new Set<string>();
  let dashPressed = false;
  addEventListener('keydown', ({ code, repeat }) => {
    held.add(code);
    if (code === 'Space' && !repeat) dashPressed = true;
  });
  addEventListener('keyup', ({ code }) => held.delete(code));
  addEventListener('blur', () => held.clear());

  let start: Vec2 = { x: 0, y: 0 };
  let drag: Vec2 | undefined;
  canvas.addEventListener('pointerdown', ({ x, y, pointerId }) => {
    start = { x, y };
    canvas.setPointerCapture(pointerId);
  });
  canvas.addEventListener('pointermove', ({ x, y, pointerId }) => {
    if (!canvas.hasPointerCapture(pointerId)) return;
    const length = Math.max(FULL_DRAG, Math.hypot(x - start.x, y - start.y));
    drag = { x: (x - start.x) / length, y: (y - start.y) / length };
  });
  canvas.addEventListener('lostpointercapture', () => (drag = undefined));

  const down = (...codes: string[]) => Number(codes.some((code) => held.has(code)));
  return () => {
    const x = down('KeyD', 'ArrowRight') - down('KeyA', 'ArrowLeft');
    const y = down('KeyS', 'ArrowDown') - down('KeyW', 'ArrowUp');
    // Each sample in which a button is true counts as one press.
    const dash = dashPressed;
    dashPressed = false;
    return { move: drag ?? { x, y }, dash };
  };
}
