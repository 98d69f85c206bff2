export const DEFAULT_DATA = '.quintain';
