/** What a rollback and a drawn frame cost a client. Run it with `npm run bench -- motion`. */
import { Client, prefab, protocol, Replicated, Server, simulation, t, Transform3D } from 'replicore';

const TICK_MS = 1000 / 30;
const REPLAYED = 10;
const [WARM_UP, ROUNDS] = [3000, 3000];

const Avatar = prefab('Avatar', { components: [Replicated, Transform3D], rewind: false });
const walk = simulation(Avatar, { move: t.vec2() }, (avatar, { move }, { dt }) => {
  const { position } = avatar.get(Transform3D);
  position.x += move.x * dt;
  position.z += move.y * dt;
});
const Walker = prefab('Walker', { components: [Replicated, Transform3D] });
const game = protocol({ name: 'motion', prefabs: [Avatar, Walker], simulations: [walk] });

/** A server and a client whose frames take `delay` ticks. `tick` returns the microseconds of the client's update. */
function session(delay: number) {
  const server = new Server(game);
  const flying: Uint8Array[][] = Array.from({ length: delay + 1 }, () => []);
  const endpoint = server.accept({ send: (bytes) => flying.at(-1)!.push(bytes), close() {} });
  const client = new Client(game, { send: (bytes) => endpoint.receive(bytes, server.world.nowMs), close() {} });
  const tick = (): number => {
    const nowMs = server.world.nowMs + TICK_MS;
    server.step(nowMs);
    for (const bytes of flying.shift()!) client.receive(bytes, nowMs);
    flying.push([]);
    return microsecondsOf(() => client.update(nowMs));
  };
  return { server, client, tick };
}

function microsecondsOf(run: () => void): number {
  const startMs = performance.now();
  run();
  return 1000 * (performance.now() - startMs);
}

function median(values: readonly number[]): string {
  const sorted = values.slice(-ROUNDS).sort((a, b) => a - b);
  return sorted[ROUNDS >> 1].toFixed(1);
}

function rollbacks(others: number) {
  const { server, client, tick } = session(REPLAYED);
  const avatar = server.world.spawn(Avatar, { owner: server.connections[0] });
  for (let i = 0; i < others; i++) server.world.spawn(Walker);
  client.input(walk, () => ({ move: { x: 1, y: 0.5 } }));
  let replayedTicks = 0;
  client.onRollback((rollback) => (replayedTicks = rollback.replayedTicks));
  const [wrong, right]: number[][] = [[], []];
  return {
    /** Every other tick, the server shoves the avatar. */
    round(): void {
      avatar.get(Transform3D).position.y += 0.1;
      for (let i = 0; i < 2; i++) {
        const before = client.stats.rollbacks;
        const microseconds = tick();
        (client.stats.rollbacks > before ? wrong : right).push(microseconds);
      }
    },
    report(): string {
      if (replayedTicks !== REPLAYED || wrong.length < ROUNDS)
        throw new Error(`${wrong.length} rollbacks replayed ${replayedTicks} ticks.`);
      return `| ${others} | ${median(wrong)} | ${median(right)} |`;
    },
  };
}

function drawing(count: number): string {
  const { server, client, tick } = session(2);
  const walkers = Array.from({ length: count }, () => server.world.spawn(Walker).get(Transform3D));
  const [draws, updates]: number[][] = [[], []];
  let sum = 0;
  const draw = (): void => {
    for (const walker of client.world.query(Transform3D)) {
      const { position, rotation } = walker.drawn(Transform3D);
      sum += position.x + position.y + position.z + rotation.x + rotation.y + rotation.z + rotation.w;
    }
  };
  for (let round = 0; round < ROUNDS + 500; round++) {
    walkers.forEach(({ position, rotation }, i) => {
      const angle = i + round / 50;
      position.x += 0.05 * Math.cos(angle);
      position.z += 0.05 * Math.sin(angle);
      rotation.y = Math.sin(angle / 2);
      rotation.w = Math.cos(angle / 2);
    });
    updates.push(tick());
    client.update(server.world.nowMs + TICK_MS / 2);
    draws.push(microsecondsOf(draw));
  }
  if (!Number.isFinite(sum) || sum === 0) throw new Error('Nothing was drawn.');
  return `| ${count} | ${median(draws)} | ${median(updates)} |`;
}

// The two worlds take turns, so that a slow spell on the machine lands on both.
const worlds = [100, 10_000].map(rollbacks);
for (let round = 0; round < WARM_UP + ROUNDS; round++) for (const world of worlds) world.round();
console.log(
  `| Other entities | Update with a ${REPLAYED}-tick rollback, µs | Update without, µs |\n| ---: | ---: | ---: |`,
);
for (const world of worlds) console.log(world.report());
console.log('\n| Interpolated movers | Reading a frame, µs | Applying a tick, µs |\n| ---: | ---: | ---: |');
console.log(drawing(1000));
