import { component, prefab, protocol, Replicated, t } from 'replicore';
import { TestNet } from 'replicore/testing';
import { expect, test } from 'vitest';

/** Either side of the edges of the codes, of the plain step's reach, of a velocity and of the pool's counts. */
const ERRORS = [0, 1, 2, 3, 8, 9, 24, 25, 127, 128, 129, 152, 153, 2 ** 24 - 1, 2 ** 24, 2 ** 29, 2 ** 31, 2 ** 40];

test.each([1, 3, 4, 6])('a mover with %i numbers arrives exactly, whatever the errors of its steps', (lanes) => {
  const names = Array.from({ length: lanes }, (_, lane) => `n${lane}`);
  const Numbers = component('Numbers', Object.fromEntries(names.map((name) => [name, t.float({ step: 1 })])));
  const Mover = prefab('Mover', { components: [Replicated, Numbers] });
  const net = new TestNet(protocol({ name: 'steps', prefabs: [Mover] }));
  const client = net.join();
  const movers = [...ERRORS, ...ERRORS.map((error) => -error)].flatMap((error) =>
    [1, lanes].map((rough) => ({ error, rough, entity: net.server.world.spawn(Mover) })),
  );
  // Long enough for the last number, which stops, to leave the mask and come back.
  for (let tick = 0; tick < 150; tick++) {
    for (const { error, rough, entity } of movers) {
      names.forEach((name, lane) => {
        if (lane > 0 && lane === lanes - 1 && tick > 40 && tick < 140) return;
        entity.get(Numbers)[name] += 3 + (lane < rough && tick % 5 === 0 ? error : 0);
      });
    }
    net.step();
    const held = movers.map(({ entity }) => client.world.byId(entity.id)?.read(Numbers));
    expect(held).toEqual(movers.map(({ entity }) => entity.read(Numbers)));
  }
});
