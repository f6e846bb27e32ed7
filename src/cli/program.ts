/** The commands and their options. Each command's code loads only when it runs, so that none slows another's start. */
import { readFileSync } from 'node:fs';
import { Command, CommanderError } from 'commander';
import { messageOf, ReplicationError } from '../errors.js';
import type { BotsOptions } from './bots/plan.js';
import type { CheckOptions } from './check.js';
import { EXIT, type Terminal } from './terminal.js';

function version(): string {
  return (JSON.parse(readFileSync(new URL('../../package.json', import.meta.url), 'utf8')) as { version: string })
    .version;
}

/** Mistakes of the user and refusals of the system take one line. Anything else is a fault, and keeps its stack. */
function describe(error: unknown): string {
  const expected = error instanceof ReplicationError || (error instanceof Error && 'syscall' in error);
  return expected || !(error instanceof Error) ? messageOf(error) : (error.stack ?? error.message);
}

/** Runs a command line, and resolves to its exit code. */
export async function run(args: readonly string[], terminal: Terminal): Promise<number> {
  let exitCode: number = EXIT.ok;
  const program = new Command('replicore')
    .description('Tools for games made with Replicore.')
    .version(version())
    .configureOutput({ writeOut: terminal.out, writeErr: terminal.err })
    .exitOverride();

  // A command is added here: its action imports its module and sets exitCode to what that returns.
  program
    .command('create')
    .description('Make a new project: a small multiplayer game with a test.')
    .argument('<folder>', 'a new or empty folder, which also names the game')
    .option('--no-install', 'leave npm install to you')
    .action(async (folder: string, options: { install: boolean }) => {
      exitCode = await (await import('./create/create.js')).create(folder, options, terminal);
    });
  program
    .command('dev')
    .description(
      'Serve the project in this folder, and reload it after each change, keeping the world and the players.',
    )
    .argument('[rooms]', 'the module whose default export is a room, or an object of them', 'src/server/room.ts')
    .option('--port <number>', '0 picks a free one', '2567')
    .option('--host <address>', '0.0.0.0 lets other machines in', '127.0.0.1')
    .option('--generated <folder>', 'where .qtn files are compiled to', 'src/generated')
    .action(async (rooms: string, options: { port: string; host: string; generated: string }) => {
      exitCode = await (await import('./dev/dev.js')).dev(rooms, options, terminal);
    });
  program
    .command('check')
    .description('Check definitions, prefabs and maps, and report every problem.')
    .argument('<paths...>', 'modules that export the definitions, and asset files or folders')
    .option('--tree [prefabs...]', 'print the entities of these prefabs, or of all, beside the nodes that they form')
    .option('--schema <file>', 'write the JSON Schema with which editors complete asset files')
    .action(async (paths: string[], options: CheckOptions) => {
      exitCode = await (await import('./check.js')).check(paths, options, terminal);
    });
  program
    .command('gen')
    .description('Compile .qtn files to TypeScript definitions.')
    .argument('<paths...>', 'the folders or files of one project')
    .requiredOption('-o, --out <folder>', 'where to write index.ts and types.ts')
    .option('-w, --watch', 'compile again after each change')
    .option('--strict', 'fail on warnings too')
    .action(async (paths: string[], options: { out: string; watch?: boolean; strict?: boolean }) => {
      exitCode = await (await import('./gen.js')).gen(paths, options, terminal);
    });
  program
    .command('bots')
    .description('Load-test a server: run a script as many clients, and sum up how they fared.')
    .argument('<script>', 'a module whose default export plays as one bot')
    .option('-n, --clients <number>', 'how many bots', '10')
    .option('--url <address>', "the server's, or several with commas between", 'ws://127.0.0.1:2567')
    .option('--duration <time>', 'how long to play once the last bot has started', '30s')
    .option('--rate <number>', 'how many bots start each second', '20')
    .option('--processes <number>', 'how many processes share the bots', '1')
    .option('--json', 'print the summary as JSON')
    .action(async (script: string, options: BotsOptions) => {
      exitCode = await (await import('./bots/bots.js')).bots(script, options, terminal);
    });

  try {
    await program.parseAsync(args, { from: 'user' });
  } catch (error) {
    if (error instanceof CommanderError) return error.exitCode === 0 ? EXIT.ok : EXIT.usage;
    terminal.err(`error: ${describe(error)}\n`);
    exitCode = EXIT.failed;
  }
  return exitCode;
}
