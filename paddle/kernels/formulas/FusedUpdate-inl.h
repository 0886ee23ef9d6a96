// The update of a parameter's elements. Included like Functions-inl.h, and after it.
//
// `at` addresses the current elements: `at.load(array)` reads them from one of the parameter's
// arrays, and `at.store(array, x)` writes them.

/// Stores kept · old + added in a running sum, and returns it.
template <class At, class V>
PADDLE_FORMULA V accumulate(At at, float* array, float kept, V added) {
  const V total = kept * at.load(array) + added;
  at.store(array, total);
  return total;
}

/// AdaGrad for a long run. A float32 sum of 2²⁴ similar summands stops growing, so this one is
/// rounded stochastically.
struct DitheredAdaGrad {
  float epsilon;
  float dither;  // From −½ to ½ of the sum's ulp.
};

/// Calls `body(method)`, on the host, with the formula that the step follows.
template <class Body>
void withMethodOf(const UpdateStep& step, const Body& body) {
  constexpr uint32_t kLongRun = 1 << 20;
  const auto* adaGrad = std::get_if<method::AdaGrad>(&step.method);
  if (!adaGrad || step.batch <= kLongRun) return std::visit(body, step.method);
  // Multiples of the golden ratio spread evenly.
  const auto spread = static_cast<int32_t>(step.batch * 0x9E3779B9U);
  body(DitheredAdaGrad{adaGrad->epsilon, static_cast<float>(spread) * 0x1p-32F});
}

// The adaptive learning rate r of an element, given its gradient g.

template <class At, class V>
PADDLE_FORMULA V adaptiveRate(method::AdaGrad m, const UpdateState& s, const LazyDecay&, At at,
                              V g) {
  return 1 / sqrt(accumulate(at, s.history, 1, g * g) + m.epsilon);
}

template <class At, class V>
PADDLE_FORMULA V adaptiveRate(DitheredAdaGrad m, const UpdateState& s, const LazyDecay&, At at,
                              V g) {
  const V sum = at.load(s.history);
  const V ulp = (sum + 0x1.4p-24F * sum) - sum;
  return 1 / sqrt(accumulate(at, s.history, 1, g * g + m.dither * ulp) + m.epsilon);
}

template <class At, class V>
PADDLE_FORMULA V adaptiveRate(method::DecayedAdaGrad m, const UpdateState& s,
                              const LazyDecay& decay, At at, V g) {
  return 1 /
         sqrt(accumulate(at, s.history, decay.historyKept, decay.newWeight * g * g) + m.epsilon);
}

template <class At, class V>
PADDLE_FORMULA V adaptiveRate(method::RmsProp m, const UpdateState& s, const LazyDecay& decay,
                              At at, V g) {
  const V square = accumulate(at, s.history, decay.historyKept, decay.newWeight * g * g);
  const V mean = accumulate(at, s.history2, decay.historyKept, (1 - m.rho) * g);
  // Under a steady gradient, rounding can take the variance below 0.
  return 1 / sqrt(atLeast(square - mean * mean, V(0)) + m.epsilon);
}

template <class At, class V>
PADDLE_FORMULA V adaptiveRate(method::AdaDelta m, const UpdateState& s, const LazyDecay&, At at,
                              V g) {
  const V square = accumulate(at, s.history, m.rho, (1 - m.rho) * g * g);
  const V r = sqrt((at.load(s.history2) + m.epsilon) / (square + m.epsilon));
  accumulate(at, s.history2, m.rho, (1 - m.rho) * (r * g) * (r * g));
  return r;
}

template <class At, class V>
PADDLE_FORMULA V adaptiveRate(method::Momentum, const UpdateState&, const LazyDecay&, At, V) {
  return 1;
}

// A method's step: moves w, and returns r.

/// v ← μ·v − η·r·(g + λ2·w), w ← w + v
template <class M, class At, class V>
PADDLE_FORMULA V takeStep(M m, const UpdateStep& step, const UpdateState& s, const LazyDecay& decay,
                          At at, V g, V& w) {
  const V r = adaptiveRate(m, s, decay, at, g);
  V v = -step.stepRate * r * (g + step.l2InStep * w);
  if (s.momentum) {
    w = w + decay.drift * at.load(s.momentum);
    v = accumulate(at, s.momentum, decay.velocityKept, v);
  }
  w = w + v;
  return r;
}

template <class At, class V>
PADDLE_FORMULA V takeStep(method::Adam m, const UpdateStep& step, const UpdateState& s,
                          const LazyDecay&, At at, V g, V& w) {
  const V mean = accumulate(at, s.momentum, m.beta1, (1 - m.beta1) * g);
  const V square = accumulate(at, s.history, m.beta2, (1 - m.beta2) * g * g);
  // The decay joins the step, since a factor such as 1 − 5·10⁻⁷ is far off in float32.
  w = w - (step.stepRate * mean / (sqrt(square) + m.epsilon) + step.decoupledDecay * w);
  return 1;
}

template <class At, class V>
PADDLE_FORMULA V takeStep(method::Adamax m, const UpdateStep& step, const UpdateState& s,
                          const LazyDecay&, At at, V g, V& w) {
  const V mean = accumulate(at, s.momentum, m.beta1, (1 - m.beta1) * g);
  const V peak = atLeast(abs(g), m.beta2 * at.load(s.history));
  at.store(s.history, peak);
  w = w - select(peak == 0, V(0), step.stepRate * mean / peak);
  return 1;
}

/// Weight decay. L1 is a soft threshold, which moves w towards 0 and stops there. L2 divides.
template <class V>
PADDLE_FORMULA V decayed(const UpdateStep& step, const LazyDecay& decay, V r, V w) {
  const V rate = decay.decayRate * r;
  const V threshold = step.l1 * rate;
  return (w - atMost(atLeast(w, -threshold), threshold)) / (1 + step.l2 * rate);
}

/// The whole update of the elements. The result is finite only if their values and state are.
template <class M, class At, class V>
PADDLE_FORMULA V update(M m, const UpdateStep& step, const UpdateState& s, const LazyDecay& decay,
                        At at, V g) {
  V w = at.load(s.value);
  if (step.gradientFactor) g = g * *step.gradientFactor;
  if (s.mask) g = g * at.load(s.mask);
  if (step.clip > 0) g = clamped(g, -step.clip, step.clip);
  const V r = takeStep(m, step, s, decay, at, g, w);
  // An infinite sum of squares makes the step 0. Any other such state shows in w.
  V zeroOrNan = 0;
  if constexpr (!std::is_same_v<M, method::Momentum>) zeroOrNan = 0 * at.load(s.history);
  if constexpr (std::is_same_v<M, method::AdaDelta>) zeroOrNan = zeroOrNan * at.load(s.history2);
  if (step.decays()) w = decayed(step, decay, r, w);
  const V valueOrSum = s.sum ? accumulate(at, s.sum, 1, decay.summed * w) : w;
  if (s.rate) at.store(s.rate, r);
  at.store(s.value, w);
  return std::is_same_v<M, method::Momentum> ? valueOrSum : valueOrSum + zeroOrNan;
}

/// The part of the update that also applies in batches in which the elements had no gradient.
template <class V, class At>
PADDLE_FORMULA void catchUp(const UpdateStep& step, const UpdateState& s, const LazyDecay& decay,
                            At at) {
  V w = at.load(s.value);
  if (step.decays()) {
    w = decayed(step, decay, s.rate ? at.load(s.rate) : V(1), w);
    at.store(s.value, w);
  }
  if (decay.summed > 0 && s.sum) accumulate(at, s.sum, 1, decay.summed * w);
}
