/** Both ends have a short way for plain steps. These walk along its edges, where the general way takes over. */
import { component, prefab, protocol, Replicated, t } from 'replicore';
import { TestNet } from 'replicore/testing';
import { expect, test } from 'vitest';

const ERRORS = [0, 1, -1, 2, -2, 3, 8, -9, 24, 25, -126, 127, -127, 128, -128, 129, 152, -153, 2 ** 24, -(2 ** 24)];
const STARTS = [0, 2 ** 29 - 200, 2 ** 30 - 200, -(2 ** 30) + 200, 2 ** 31 - 200];

test.each([1, 2, 3, 4, 5].flatMap((lanes) => STARTS.map((start) => [lanes, start])))(
  'every error is decoded exactly in %i lanes from %i',
  (lanes, start) => {
    const names = Array.from({ length: lanes }, (_, lane) => `n${lane}`);
    const Numbers = component('Numbers', Object.fromEntries(names.map((name) => [name, t.float({ step: 1 })])));
    const Thing = prefab('Thing', { components: [Replicated, Numbers] });
    const net = new TestNet(protocol({ name: 'steps', prefabs: [Thing] }));
    const client = net.join();
    // Four fill the table, so the last one's lanes end its arrays.
    const movers = [0, 1, 2, 3].map(() => ({ entity: net.server.world.spawn(Thing), speeds: names.map(() => 1) }));
    for (const { entity } of movers) for (const name of names) entity.get(Numbers)[name] = start;
    net.settle();
    for (let tick = 0; tick < 4 * ERRORS.length; tick++) {
      movers.forEach(({ entity, speeds }, nth) => {
        names.forEach((name, lane) => {
          if (nth === 1 && lane === 0 && lanes > 1) return;
          if ((tick + lane) % (nth + 1) === 0) speeds[lane] += ERRORS[(tick + 3 * lane * nth) % ERRORS.length];
          entity.get(Numbers)[name] += speeds[lane];
        });
      });
      net.step();
      expect(client.world.tick).toBe(net.server.world.tick);
      for (const { entity } of movers)
        expect(client.world.byId(entity.id)!.read(Numbers)).toEqual(entity.read(Numbers));
    }
  },
);
