/** Values as they travel between servers: plain data at full precision. Ids and the protocol's numbers are shared. */
import { ReplicationError } from '../errors.js';
import type { Asset } from '../schema/values/refs.js';
import { NO_WORLD, placed, type Raw, type ValueType } from '../schema/values/type.js';
import { numbersOf } from '../schema/values/vector.js';
import { fromPlain, type Naming, type Resolving, toPlain } from '../storage/save/values.js';
import type { Column } from '../world/column.js';
import type { Core } from '../world/core.js';
import { NumberColumn } from '../world/number-column.js';

export class Values implements Naming, Resolving {
  readonly scope: Resolving['scope'];
  readonly shiftMs = 0;

  constructor(private readonly core: Core) {
    this.scope = { ...NO_WORLD, catalogs: core.catalogs };
  }

  /** What a reference leads to may be on any server. */
  leads(id: number): boolean {
    return id !== 0;
  }

  idFor(id: number): number {
    return id;
  }

  nameOf(asset: Asset): string {
    return String(this.core.catalogs[asset.assetKind].indexOf.get(asset as never));
  }

  assetFor(kind: Asset['assetKind'], name: string): Asset | undefined {
    return this.core.catalogs[kind].items[Number(name)];
  }

  pack(type: ValueType, raw: Raw): unknown {
    return toPlain(type, raw, this);
  }

  /** A game's codec may throw here though it did not at the sender, where its references led somewhere. */
  private read(type: ValueType, plain: unknown, label: string): Raw | undefined {
    try {
      return type.clone(fromPlain(type, plain, type.initial, this), this.core);
    } catch (error) {
      const placedError = placed(error, `${label} from another server`);
      if (!(placedError instanceof ReplicationError)) throw error;
      this.core.reporter.report(placedError);
      return undefined;
    }
  }

  /** What cannot be read is reported, and becomes its type's default. */
  unpack(type: ValueType, plain: unknown, label: string): Raw {
    const raw = this.read(type, plain, label);
    return raw === undefined ? type.clone(type.initial, this.core) : raw;
  }

  /** What cannot be read is reported, and `run` does not. */
  use(type: ValueType, plain: unknown, label: string, run: (raw: Raw) => void): void {
    const raw = this.read(type, plain, label);
    if (raw !== undefined) run(raw);
  }

  packField(column: Column, raw: Raw): unknown {
    if (!(column instanceof NumberColumn)) return this.pack(column.type, raw);
    return column.axes ? numbersOf(raw).map((value) => column.repaired(value)) : column.repaired(raw as number);
  }

  unpackField(column: Column, plain: unknown): Raw {
    if (!(column instanceof NumberColumn)) return this.unpack(column.type, plain, column.label);
    return column.axes ? { values: plain } : plain;
  }
}
