// Each elementwise function as `value(f, x)` and its derivative as `derivative(f, x, y)`.
//
// A formula is a template over its number type V: a vector on the CPU, a float on a GPU. A back end
// includes this file inside its own namespace, once for each instruction set, after defining
// PADDLE_FORMULA and, for its V: select, abs, sqrt, exp, expm1, log, log1p and tanh.

// These propagate a NaN, where the processor's min and max would hide it.
template <class V>
PADDLE_FORMULA V atLeast(V x, V low) {
  return select(x < low, low, x);
}
template <class V>
PADDLE_FORMULA V atMost(V x, V high) {
  return select(x > high, high, x);
}
template <class V>
PADDLE_FORMULA V clamped(V x, float low, float high) {
  return atMost(atLeast(x, V(low)), V(high));
}

template <class V>
PADDLE_FORMULA V value(fn::Identity, V x) {
  return x;
}
template <class V>
PADDLE_FORMULA V derivative(fn::Identity, V, V) {
  return 1;
}

template <class V>
PADDLE_FORMULA V value(fn::Linear f, V x) {
  return f.slope * x + f.intercept;
}
template <class V>
PADDLE_FORMULA V derivative(fn::Linear f, V, V) {
  return f.slope;
}

// The clamp keeps the result strictly between 0 and 1, so that its logarithms are finite.
template <class V>
PADDLE_FORMULA V value(fn::Sigmoid, V x) {
  return 1 / (1 + exp(-clamped(x, fn::Sigmoid::kLow, fn::Sigmoid::kHigh)));
}
template <class V>
PADDLE_FORMULA V derivative(fn::Sigmoid, V, V y) {
  return y * (1 - y);
}

template <class V>
PADDLE_FORMULA V value(fn::Tanh, V x) {
  return tanh(x);
}
template <class V>
PADDLE_FORMULA V derivative(fn::Tanh, V, V y) {
  return 1 - y * y;
}

inline constexpr float kTanhScale = 1.7159F;
template <class V>
PADDLE_FORMULA V value(fn::ScaledTanh, V x) {
  return kTanhScale * tanh(2.F / 3 * x);
}
template <class V>
PADDLE_FORMULA V derivative(fn::ScaledTanh, V, V y) {
  return 2 / (3 * kTanhScale) * (kTanhScale * kTanhScale - y * y);
}

template <class V>
PADDLE_FORMULA V value(fn::Relu, V x) {
  return atLeast(x, V(0));
}
template <class V>
PADDLE_FORMULA V derivative(fn::Relu, V, V y) {
  return select(y > 0, V(1), V(0));
}

template <class V>
PADDLE_FORMULA V value(fn::BoundedRelu, V x) {
  return clamped(x, 0, 24);
}
template <class V>
PADDLE_FORMULA V derivative(fn::BoundedRelu, V, V y) {
  return select(y > 0 && y < 24, V(1), V(0));
}

template <class V>
PADDLE_FORMULA V value(fn::SoftRelu, V x) {
  return log1p(exp(clamped(x, fn::SoftRelu::kLow, fn::SoftRelu::kHigh)));
}
template <class V>
PADDLE_FORMULA V derivative(fn::SoftRelu, V, V y) {
  return -expm1(-y);
}

template <class V>
PADDLE_FORMULA V value(fn::Exp, V x) {
  return exp(x);
}
template <class V>
PADDLE_FORMULA V derivative(fn::Exp, V, V y) {
  return y;
}

// The derivative at 0 is taken as 0, so that a square root can follow a ReLU.
template <class V>
PADDLE_FORMULA V value(fn::Sqrt, V x) {
  return sqrt(x);
}
template <class V>
PADDLE_FORMULA V derivative(fn::Sqrt, V, V y) {
  return select(y == 0, V(0), 0.5F / y);
}

template <class V>
PADDLE_FORMULA V value(fn::Reciprocal, V x) {
  return 1 / x;
}
template <class V>
PADDLE_FORMULA V derivative(fn::Reciprocal, V, V y) {
  return -y * y;
}

template <class V>
PADDLE_FORMULA V value(fn::SoftSign, V x) {
  return x / (1 + abs(x));
}
template <class V>
PADDLE_FORMULA V derivative(fn::SoftSign, V x, V) {
  return 1 / ((1 + abs(x)) * (1 + abs(x)));
}

template <class V>
PADDLE_FORMULA V value(fn::Abs, V x) {
  return abs(x);
}
template <class V>
PADDLE_FORMULA V derivative(fn::Abs, V x, V) {
  return select(x > 0, V(1), select(x < 0, V(-1), V(0)));
}

template <class V>
PADDLE_FORMULA V value(fn::Square, V x) {
  return x * x;
}
template <class V>
PADDLE_FORMULA V derivative(fn::Square, V x, V) {
  return 2 * x;
}

template <class V>
PADDLE_FORMULA V value(fn::Log, V x) {
  return log(x);
}
template <class V>
PADDLE_FORMULA V derivative(fn::Log, V x, V) {
  return 1 / x;
}

template <class V>
PADDLE_FORMULA V value(fn::Clamp f, V x) {
  return clamped(x, f.low, f.high);
}
template <class V>
PADDLE_FORMULA V derivative(fn::Clamp f, V x, V) {
  return select(x < f.low || x > f.high, V(0), V(1));
}

/// φ(x), the density of the standard normal distribution.
template <class V>
PADDLE_FORMULA V normalDensity(V x) {
  return 0.39894228F * exp(-0.5F * x * x);
}

/// Φ(x), to within 10⁻⁷, from φ(x) (Abramowitz and Stegun, 26.2.17).
template <class V>
PADDLE_FORMULA V normalDistribution(V x, V density) {
  const V t = 1 / (1 + 0.2316419F * abs(x));
  const V tail = density * t *
                 (0.31938153F + t * (-0.356563782F +
                                     t * (1.781477937F + t * (-1.821255978F + t * 1.330274429F))));
  return select(x < 0, tail, 1 - tail);
}

// x · Φ(x) (Hendrycks and Gimpel, 2016)
template <class V>
PADDLE_FORMULA V value(fn::Gelu, V x) {
  return x * normalDistribution(x, normalDensity(x));
}
template <class V>
PADDLE_FORMULA V derivative(fn::Gelu, V x, V) {
  const V density = normalDensity(x);
  return normalDistribution(x, density) + x * density;
}

/// The sigmoid without v1's clamp.
template <class V>
PADDLE_FORMULA V logistic(V x) {
  return 1 / (1 + exp(-x));
}

// x · (1 + tanh u) / 2 = x · σ(2u), with 2u = √(8/π) · (x + 0.044715 x³)
inline constexpr float kGeluLinear = 1.59576912F;
inline constexpr float kGeluCubic = kGeluLinear * 0.044715F;
template <class V>
PADDLE_FORMULA V value(fn::GeluTanh, V x) {
  return x * logistic(x * (kGeluLinear + kGeluCubic * x * x));
}
template <class V>
PADDLE_FORMULA V derivative(fn::GeluTanh, V x, V) {
  const V s = logistic(x * (kGeluLinear + kGeluCubic * x * x));
  return s + s * (1 - s) * x * (kGeluLinear + 3 * kGeluCubic * x * x);
}

template <class V>
PADDLE_FORMULA V value(fn::Silu, V x) {
  return x * logistic(x);
}
template <class V>
PADDLE_FORMULA V derivative(fn::Silu, V x, V) {
  const V s = logistic(x);
  return s + s * (1 - s) * x;
}
