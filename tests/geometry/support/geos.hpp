// GEOS, the oracle and the speed peer. Its coordinates are grid steps.
#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "protocol/units.hpp"

struct GEOSGeom_t;

namespace kerf::test {

/// Throws if GEOS fails. For one thread only.
class Geos {
 public:
  [[nodiscard]] static Geos polygon(const Shape& shape);
  [[nodiscard]] static Geos line(std::span<const Point> points);
  [[nodiscard]] static Geos union_of(std::span<const Shape> shapes);

  [[nodiscard]] bool is_valid() const;
  [[nodiscard]] double area() const;
  [[nodiscard]] double length() const;
  [[nodiscard]] bool intersects(const Geos& other) const;
  [[nodiscard]] Geos boundary() const;
  [[nodiscard]] Geos grown(double distance) const;
  [[nodiscard]] Geos intersection(const Geos& other) const;
  [[nodiscard]] Geos minus(const Geos& other) const;
  /// As PostGIS's ST_Split does it: node the rim with the blade, make faces, and keep those inside.
  [[nodiscard]] std::vector<Geos> split(const Geos& blade) const;
  [[nodiscard]] std::string text() const;

 private:
  explicit Geos(GEOSGeom_t* owned);

  std::unique_ptr<GEOSGeom_t, void (*)(GEOSGeom_t*)> geometry_;
};

}  // namespace kerf::test
