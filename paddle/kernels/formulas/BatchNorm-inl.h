// Batch normalisation of one channel, or of a vector of them. It is included as Functions-inl.h is.
// `at.load(array)` reads the channel's own entry.

/// A variance that has overflowed gives NaN, which stops the run. 0 would silence the channel.
template <class V, class At>
PADDLE_FORMULA V inverseDeviation(const kernel::Standardization& by, At at) {
  const V variance = at.load(by.variance);
  return select(variance < INFINITY, 1 / sqrt(atLeast(variance, V(0)) + by.epsilon), V(NAN));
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
  return {at.load(k.by.mean), at.load(k.scale) * inverseDeviation<V>(k.by, at),
          k.shift ? at.load(k.shift) : V(0)};
}

/// dx = scale / deviation · (dy − mean(dy) − x̂ · mean(dy · x̂))
template <class V>
struct NormalizerGradient {
  V mean;
  V gain;
  V offset;
  V tilt;

  PADDLE_FORMULA V operator()(V x, V dy) const { return gain * (dy - offset - (x - mean) * tilt); }
};

template <class V, class At>
PADDLE_FORMULA NormalizerGradient<V> normalizerGradientOf(const kernel::BatchNormGradient& k,
                                                          At at) {
  const V inverse = inverseDeviation<V>(k.by, at);
  const float share = 1.F / static_cast<float>(k.x.rows);
  return {at.load(k.by.mean), at.load(k.scale) * inverse, at.load(k.dShift) * share,
          at.load(k.dScale) * inverse * share};
}
