exports.sign = (n) => {
  if (n < 0) {
    return -1;
  }
  return 1;
};
