// Smoke that a wind carries along the diagonal, and that a fire adds to everywhere: q_t + w q_x + w q_y = s.
// This file is compiled once for each SIMD target, so it has no include guard and includes nothing.
template <class V>
struct Smoke {
  using Value = V;
  using State = std::array<V, 1>;
  static constexpr int unknowns = 1;
  static constexpr std::array<int, 1> along_y{0};

  explicit Smoke(const shoal::Vector& constants) : wind(constants.at(0)), supply(constants.at(1)) {}

  State flux(const State& q) const { return {wind * q[0]}; }
  std::array<V, 2> speeds(const State& /*q*/) const { return {wind, wind}; }
  State source(const State& /*q*/, V /*x*/, V /*y*/, V /*t*/) const { return {supply}; }
  static State observed(const State& q) { return q; }
  static State reflected(const State& q) { return q; }

  V wind, supply;
};
