/** The test vectors: seeded calls of every FP function. It runs in Node and, bundled, in a page. */
import { FP, FPQuaternion, FPVector2, FPVector3 } from '../../src/index.js';

export const NAMESPACES = { FP, FPVector2, FPVector3, FPQuaternion };

const all = (names: string, kinds: string) => Object.fromEntries(names.split(' ').map((name) => [name, kinds]));
const vector = (v: string) => ({
  ...all('from sqrMagnitude magnitude normalize', v),
  ...all('add sub scale dot cross distanceSquared distance reflect radians', v + v),
  ...all('div clampMagnitude', `${v}p`),
  mul: `${v}n`,
  lerp: `${v}${v}t`,
  moveTowards: `${v}${v}n`,
});

/** A letter for each argument: a number, a positive one, one near 0 to 1, a raw value, text, or a vector's width. */
export const SIGNATURES = {
  FP: {
    ...all('from toRaw format round sin cos tan atan', 'n'),
    ...all('add sub mul div mod repeat atan2', 'nn'),
    ...all('clamp moveTowards', 'nnn'),
    ...all('asin acos', 't'),
    ...{ fromRaw: 'r', parse: 's', lerp: 'nnt', sqrt: 'p' },
  },
  FPVector2: { ...vector('2'), rotate: '2n', radiansSigned: '22' },
  FPVector3: vector('3'),
  FPQuaternion: {
    ...all('from conjugate normalize', '4'),
    ...all('mul dot radians', '44'),
    ...{ rotate: '43', radianAxis: 'n3', fromYawPitchRoll: 'nnn', lookRotation: '3', slerp: '44t' },
  },
};

const CALLS = 4000;
const bytes = new Uint8Array(8);
const view = new DataView(bytes.buffer);

function mix(hash: number, value: unknown): number {
  if (typeof value === 'object') return Object.values(value!).reduce(mix, hash);
  if (typeof value === 'string') return [...value].map((letter) => letter.charCodeAt(0)).reduce(mix, hash);
  view.setFloat64(0, value as number);
  return bytes.reduce((sum, byte) => Math.imul(sum ^ byte, 16_777_619) >>> 0, hash);
}

function digestOf(call: (...args: unknown[]) => unknown, kinds: string): string {
  let state = 1;
  const roll = (sides: number) => {
    state = (Math.imul(state, 1_664_525) + 1_013_904_223) >>> 0;
    return Math.floor((state / 4_294_967_296) * sides);
  };
  const count = (bits: number) => {
    const whole = roll(1 << 26) * (1 << 26) + roll(1 << 26);
    return (whole % Number(1n << BigInt(1 + roll(bits)))) * (roll(2) ? 1 : -1);
  };
  let hash = 2_166_136_261;
  for (let i = 0; i < CALLS; i++) {
    // One call in four goes beyond the usable range, and one in three has numbers that need rounding.
    const number = () => count(i % 4 ? 31 : 52) / (i % 3 ? 65_536 : 65_537);
    const args = [...kinds].map((kind) => {
      if (kind === 'n') return number();
      if (kind === 'p') return Math.abs(number());
      if (kind === 't') return roll(140_000) / 65_536 - 1;
      if (kind === 'r') return count(52);
      if (kind === 's') return `${count(36)}.${roll(1e9)}`;
      return Object.fromEntries([...'xyzw'.slice(0, Number(kind))].map((axis) => [axis, number()]));
    });
    try {
      hash = mix(hash, call(...args));
    } catch (error) {
      if (!error.code) throw error;
      hash = mix(hash, error.code);
    }
  }
  return hash.toString(16).padStart(8, '0');
}

/** For each function, a hash of the bits of all its results. */
export function digests(): Record<string, string> {
  const entries = Object.entries(NAMESPACES).flatMap(([space, members]) =>
    Object.entries(members)
      .filter(([, member]) => typeof member === 'function')
      .map(([name, call]) => [`${space}.${name}`, digestOf(call, SIGNATURES[space][name])]),
  );
  return Object.fromEntries(entries);
}
