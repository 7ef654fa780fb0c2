#define BIAS 3
