/** A mistake in an option or a file. Its message is one line with the cause and the fix, shown without a stack. */
export class InputError extends Error {
  override readonly name = 'InputError';
}
