/** A server that restores its world, says what it found, and then plays a tick and saves until it is killed. */
import { watch, writeSync } from 'node:fs';
import { dirname } from 'node:path';
import { component, prefab, protocol, Replicated, Server, t } from 'replicore';
import { readSave, writeSave } from '../../src/node/saves.js';

const Ledger = component('Ledger', { round: t.int(), page: t.bytes() });
const Book = prefab('Book', { components: [Replicated, Ledger] });
const server = new Server(protocol({ name: 'books', prefabs: [Book] }));
const { world } = server;
const say = (...words: unknown[]): unknown => writeSync(1, `${words.join(' ')}\n`);

const file = process.argv[2];
const save = await readSave(file, { onError: (error) => say('refused', error.message) });
if (save) world.restore(save);
else for (let i = 0; i < 16; i++) world.spawn(Book, { with: { Ledger: { page: new Uint8Array(40_000) } } });
const rounds = world.query(Ledger).map((book) => book.get(Ledger).round);
say('restored', rounds.length, ...new Set([...rounds, world.tick]));

// A timer would mostly strike while the disk is idle. This strikes as a file is opened, written or renamed.
let changesLeft = Number(process.argv[3]);
watch(dirname(file), () => --changesLeft === 0 && process.kill(process.pid, 'SIGKILL'));

server.onTick(({ tick }) => world.query(Ledger).forEach((book) => (book.get(Ledger).round = tick)));
for (;;) {
  server.step(0);
  const written = writeSave(file, world.save());
  say('writing', server.tick);
  await written;
  say('written', server.tick);
}
