/** The page: it sends inputs to the server, and draws the world that it gets back. */
import { run } from '../shared/movement.js';
import { listenToControls } from './controls.js';
import { draw } from './draw.js';
import { showScores } from './scores.js';
import { join } from './session.js';

const canvas = document.querySelector('canvas')!;
const status = document.querySelector('#status')!;

const client = await join().catch((error: Error) => {
  status.textContent = error.message;
  throw error;
});
status.textContent = '';
client.onStatus((now) => (status.textContent = now === 'reconnecting' ? 'Reconnecting…' : ''));
client.onClose((reason) => (status.textContent = reason.message));

client.input(run, listenToControls(canvas));
showScores(document.querySelector('#scores')!, client.world);

requestAnimationFrame(function frame(timeMs) {
  draw(canvas, client.world, timeMs);
  requestAnimationFrame(frame);
});
