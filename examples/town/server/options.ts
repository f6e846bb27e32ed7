import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';

export interface Options {
  readonly port: number;
  readonly host: string;
  /** The folder of the built page. */
  readonly page: string;
  readonly help: boolean;
}

export const USAGE = `Usage: npm start -- [options]
  --port NUMBER   2567 unless this or the PORT variable is set; 0 picks a free one
  --host ADDRESS  127.0.0.1 unless set; 0.0.0.0 lets other machines in
  --page FOLDER   the built page: examples/town/dist unless set`;

export function parseOptions(args: string[], env: NodeJS.ProcessEnv): Options {
  const { values } = parseArgs({
    args,
    options: {
      port: { type: 'string', default: env.PORT || '2567' },
      host: { type: 'string', default: '127.0.0.1' },
      page: { type: 'string', default: fileURLToPath(new URL('../dist', import.meta.url)) },
      help: { type: 'boolean', short: 'h', default: false },
    },
  });
  if (!/^\d+$/.test(values.port) || Number(values.port) > 65_535) {
    throw new Error(`The port must be a whole number from 0 to 65535, but is "${values.port}".`);
  }
  return { ...values, port: Number(values.port) };
}
