// Batch normalization of one channel, or of a vector of them. It is included as Functions-inl.h is.
// `at.load(array)` reads the channel's element of an array.

/// 1 / √(variance + ε). A variance that has overflowed gives NaN, which stops the run, where 0
/// would silently zero the channel.
template <class V, class At>
PADDLE_FORMULA V inverseStd(const kernel::BatchNormStatistics& statistics, At at) {
  const V variance = at.load(statistics.variance);
  return select(variance < INFINITY, 1 / sqrt(atLeast(variance, V(0)) + statistics.epsilon),
                V(NAN));
}

template <class V>
struct Normalizer {
  V mean;
  V gain;
  V shift;

  PADDLE_FORMULA V operator()(V x) const { return (x - mean) * gain + shift; }
};

template <class V, class At>
PADDLE_FORMULA Normalizer<V> normalizerOf(const kernel::BatchNorm& k, At at) {
  return {at.load(k.statistics.mean), at.load(k.scale) * inverseStd<V>(k.statistics, at),
          k.shift ? at.load(k.shift) : V(0)};
}

/// dx = scale / deviation · (dy − mean(dy) − x̂ · mean(dy · x̂))
template <class V>
struct NormalizerGradient {
  V mean;
  V gain;
  V offset;
  V slope;

  PADDLE_FORMULA V operator()(V x, V dy) const { return gain * (dy - offset - (x - mean) * slope); }
};

template <class V, class At>
PADDLE_FORMULA NormalizerGradient<V> normalizerGradientOf(const kernel::BatchNormGradient& k,
                                                          At at) {
  const V inverse = inverseStd<V>(k.statistics, at);
  const float inverseCount = 1.F / static_cast<float>(k.x.rows);
  return {at.load(k.statistics.mean), at.load(k.scale) * inverse, at.load(k.dShift) * inverseCount,
          at.load(k.dScale) * inverse * inverseCount};
}
