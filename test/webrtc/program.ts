/** A process of its own for serving.test.ts. Given a server's address, it runs as if the package were not installed. */
import { register } from 'node:module';
import { setTimeout as sleep } from 'node:timers/promises';

const SOURCES = new URL('../../src/', import.meta.url).href;
const [url] = process.argv.slice(2);
const hook = `export function resolve(name, context, next) {
  if (name === 'replicore') return next('${SOURCES}index.ts', context);
  if (name === 'vitest') return { url: 'data:text/javascript,export let expect, onTestFinished', shortCircuit: true };
  return next(name === 'node-datachannel' && ${url !== undefined} ? 'absent-package' : name, context);
}`;
register(`data:text/javascript,${encodeURIComponent(hook)}`);

const { room } = await import('../../src/index.js');
const { connect } = await import('../../src/node/client.js');
const { serve } = await import('../../src/node/index.js');
const { game } = await import('../sessions/game.js');

const serving = () =>
  serve(
    room(game, {}, () => {}),
    { port: 0, datagrams: true },
  );

if (url === undefined) {
  const host = await serving();
  const client = await connect(game, host.url);
  while (client.stats.lane !== 'datagrams') await sleep(10);
  console.log(client.stats.lane);
  for (let i = 0; i < 5; i++) await connect(game, host.url);
  await host.close();
} else {
  const tell = ({ message }: Error) => console.log(message);
  await serving().catch(tell);
  await connect(game, url, { datagrams: true }).catch(tell);
  const client = await connect(game, url);
  await sleep(500);
  console.log(client.closeReason?.message ?? client.stats.lane);
  client.close();
}
