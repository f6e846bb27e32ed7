/** Checks the project as it would be if one file had another text. */
import type { ProtocolDef } from '../../assets/protocol.js';
import { CONFIG_FILE } from '../../files/declaration.js';
import type { Definitions } from '../../files/definitions.js';
import { Findings } from '../../files/findings.js';
import { checkFiles, type Contents, type Game } from '../../files/game.js';
import { compareProblems, FileError, formatProblem, type Problem } from '../../text/problem.js';
import { Code } from './code.js';
import type { Project } from './project.js';

/** A check holds up the rooms' ticks, so more of maps than this is read only to save. */
const QUICK_MAP_BYTES = 256 * 1024;
const MAP_FILE = /\.map\.jsonc?$/i;

export interface Review {
  readonly game: Game;
  /** What asset files may name. */
  readonly known: Definitions;
  readonly problems: readonly Problem[];
  /** Whether other files' maps were left out. */
  readonly skipsMaps: boolean;
}

export class Reviewer {
  private code: Code | undefined;

  constructor(
    private readonly project: Project,
    private readonly protocols: () => Iterable<ProtocolDef>,
  ) {}

  private examine(files: Contents, hasMapFiles: boolean): Pick<Review, 'game' | 'problems'> {
    const code = this.code!;
    const findings = new Findings();
    let game = code.game(hasMapFiles);
    try {
      game = checkFiles(files, code.known, game, findings);
      // A faulty config leaves the assets whole.
      if (findings.problems.every(({ file }) => CONFIG_FILE.test(file ?? ''))) code.checkUse(game, findings);
    } catch (error) {
      // There are too many to go on.
      if (error instanceof FileError) return { game, problems: error.problems };
      throw error;
    }
    const distinct = new Map(findings.problems.map((problem) => [formatProblem(problem), problem]));
    return { game, problems: [...distinct.values()].sort(compareProblems) };
  }

  private async read(): ReturnType<Project['readAll']> {
    const all = await this.project.readAll();
    this.code ??= new Code(this.protocols(), all.files);
    return all;
  }

  async review(file: string, text: string): Promise<Review> {
    const { files: saved, problems: unread } = await this.read();
    const files = new Map<string, string | Uint8Array>(saved);
    const maps = [...saved].filter(([other]) => MAP_FILE.test(other) && other !== file);
    const skipsMaps = maps.reduce((sum, [, bytes]) => sum + bytes.length, 0) > QUICK_MAP_BYTES;
    if (skipsMaps) for (const [map] of maps) files.delete(map);
    files.set(file, text);
    const { game, problems } = this.examine(files, !skipsMaps);
    return { game, known: this.code!.known, problems: [...problems, ...unread], skipsMaps };
  }

  /** The problems that stand in the way of saving: the file's own, and those that it would cause elsewhere. */
  async objections(file: string, text: string): Promise<Problem[]> {
    const { files } = await this.read();
    const { problems } = this.examine(new Map<string, string | Uint8Array>(files).set(file, text), true);
    const isOwn = (problem: Problem): boolean => problem.file === file;
    const before = problems.every(isOwn) ? [] : this.examine(files, true).problems;
    // A message may end in a suggestion, which an edit can change.
    const keyOf = ({ file, line, column, message }: Problem): string => (line ? `${file}:${line}:${column}` : message);
    const old = new Set(before.map(keyOf));
    return problems.filter((problem) => isOwn(problem) || !old.has(keyOf(problem)));
  }
}
