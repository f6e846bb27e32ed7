import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';

export interface Options {
  readonly port: number;
  readonly host: string;
  /** The folder of the built page. */
  readonly page: string;
  readonly villagers: number;
  /** A cluster's broker, and this server's name in it. */
  readonly nats?: string;
  readonly name?: string;
  /** Where a page finds the cluster's servers, on the host that it came from. */
  readonly ports: readonly number[];
  readonly help: boolean;
}

export const USAGE = `Usage: npm start -- [options]
  --port NUMBER       2567 unless this or the PORT variable is set; 0 picks a free one
  --host ADDRESS      127.0.0.1 unless set; 0.0.0.0 lets other machines in
  --page FOLDER       the built page: examples/town/dist unless set
  --villagers NUMBER  5000 unless set
As one server of a cluster, which npm run cluster sets up:
  --nats URL          the broker
  --name NAME         this server's
  --ports A,B,C       where a tab goes on if this server dies`;

function wholeNumber(text: string, most: number, what: string): number {
  if (/^\d+$/.test(text) && Number(text) <= most) return Number(text);
  throw new Error(`${what} must be a whole number from 0 to ${most}, but is "${text}".`);
}

export function parseOptions(args: string[], env: NodeJS.ProcessEnv): Options {
  const { values } = parseArgs({
    args,
    options: {
      port: { type: 'string', default: env.PORT || '2567' },
      host: { type: 'string', default: '127.0.0.1' },
      page: { type: 'string', default: fileURLToPath(new URL('../dist', import.meta.url)) },
      villagers: { type: 'string', default: '5000' },
      nats: { type: 'string' },
      name: { type: 'string' },
      ports: { type: 'string' },
      help: { type: 'boolean', short: 'h', default: false },
    },
  });
  if ((values.nats === undefined) !== (values.name === undefined))
    throw new Error('A server of a cluster needs both --nats and --name.');
  return {
    ...values,
    port: wholeNumber(values.port, 65_535, 'The port'),
    villagers: wholeNumber(values.villagers, 100_000, 'The number of villagers'),
    ports: values.ports?.split(',').map((port) => wholeNumber(port, 65_535, 'Each port')) ?? [],
  };
}
