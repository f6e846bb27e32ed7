/** Quantum 3's constants, under its names. Each is written as its raw value, in a form that a bundler can drop. */

/** The largest FP here, 2^35, which is also the most that a `t.fixed` field holds. Quantum's is 2^47. */
export const MaxValue = 34_359_738_368;
export const MinValue = -34_359_738_368;
/** Quantum multiplies any two values from `UseableMin` to `UseableMax` without overflow. */
export const UseableMax = 2_147_483_647 / 65_536;
export const UseableMin = -32_768;
export const SmallestNonZero = 1 / 65_536;
export const Epsilon = 66 / 65_536;
export const EN1 = 6554 / 65_536;
export const EN2 = 655 / 65_536;
export const EN3 = 66 / 65_536;
export const EN4 = 7 / 65_536;
export const EN5 = 1 / 65_536;

export const Pi = 205_887 / 65_536;
export const PiInv = 20_861 / 65_536;
export const PiTimes2 = 411_775 / 65_536;
export const PiOver2 = 102_944 / 65_536;
export const PiOver2Inv = 41_722 / 65_536;
export const PiOver4 = 51_472 / 65_536;
export const Pi3Over4 = 154_416 / 65_536;
export const Pi4Over3 = 274_517 / 65_536;
export const Deg2Rad = 1144 / 65_536;
export const Rad2Deg = 3_754_936 / 65_536;
export const Rad_360 = 411_775 / 65_536;
export const Rad_180 = 205_887 / 65_536;
export const Rad_90 = 102_944 / 65_536;
export const Rad_45 = 51_472 / 65_536;
export const Rad_22_50 = 25_736 / 65_536;
export const E = 178_145 / 65_536;
export const Log2_E = 94_548 / 65_536;
export const Log2_10 = 217_706 / 65_536;

export const _0_01 = 655 / 65_536;
export const _0_02 = 1311 / 65_536;
export const _0_03 = 1966 / 65_536;
export const _0_04 = 2621 / 65_536;
export const _0_05 = 3277 / 65_536;
export const _0_10 = 6554 / 65_536;
export const _0_20 = 13_107 / 65_536;
export const _0_25 = 16_384 / 65_536;
/** A third, not 0.33. */
export const _0_33 = 21_845 / 65_536;
export const _0_50 = 32_768 / 65_536;
export const _0_75 = 49_152 / 65_536;
export const _0_99 = 64_881 / 65_536;
export const _1_01 = 66_191 / 65_536;
export const _1_02 = 66_847 / 65_536;
export const _1_03 = 67_502 / 65_536;
export const _1_04 = 68_157 / 65_536;
export const _1_05 = 68_813 / 65_536;
export const _1_10 = 72_090 / 65_536;
export const _1_20 = 78_643 / 65_536;
export const _1_25 = 81_920 / 65_536;
/** Four thirds, not 1.33. */
export const _1_33 = 87_381 / 65_536;
export const _1_50 = 98_304 / 65_536;
export const _1_75 = 114_688 / 65_536;
export const _1_99 = 130_417 / 65_536;
