/**
 * Where FP's functions keep their numbers. V8 puts a fraction on the heap to pass it to a function that it has not
 * inlined, so the inner functions take the places of their operands instead. Nothing is kept from call to call.
 */
export const R = /* @__PURE__ */ new Float64Array(16);

/** Four places for the first argument, and then for a result that is a vector. */
export const A = 0;
/** Four for the second argument. */
export const B = 4;
/** Four for work. */
export const C = 8;
/** Two for an argument or a result that is a number. */
export const S = 12;
/** Two for the work of one function, which any call may overwrite. */
export const T = 14;
