import { t } from 'replicore';
import { expect, test } from 'vitest';
import { box } from './rig.js';

test('an exact float that changes from one zero to the other is sent', () => {
  const [float, vector] = [box(t.float()), box(t.vec2())];
  for (const x of [-0, 0]) {
    float.live.value = vector.live.value.x = x;
    expect([...float.received(), ...vector.received().map((value) => value.x)]).toEqual([x, x, x, x]);
  }
});
