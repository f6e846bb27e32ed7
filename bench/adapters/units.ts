/** Conversions between workload units and the integers that every adapter puts on the wire. */
import type { DecodedEntity } from '../adapter.js';

const STEPS_PER_RADIAN = 1024 / (2 * Math.PI);

export const toCm = (metres: number): number => (metres * 100 + 0.5) | 0;
export const toSteps = (radians: number): number => (radians * STEPS_PER_RADIAN + 0.5) & 1023;

/** Turns an entity in centimetres and yaw steps back into metres and radians. */
export const fromWire = ({ x, y, z, yaw, health, kind, name }: DecodedEntity): DecodedEntity => ({
  x: x / 100,
  y: y / 100,
  z: z / 100,
  yaw: yaw / STEPS_PER_RADIAN,
  health,
  kind,
  name,
});
