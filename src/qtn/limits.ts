/** Bounds on a project, so that compiling it and loading the result are both quick. */

export const MAX_FILES = 10_000;
export const MAX_FILE_BYTES = 2 ** 20;
export const MAX_PROJECT_BYTES = 4 * 2 ** 20;
/** The engine takes 200 characters, and generated names add a few. */
export const MAX_NAME_LENGTH = 150;
/** The values in one declaration, with its structs and arrays spelled out. Each is built when the output loads. */
export const MAX_VALUES = 262_144;
export const MAX_PROJECT_VALUES = 4 * MAX_VALUES;
/** Past this many, errors and warnings are counted but not kept. */
export const MAX_PROBLEMS = 500;
