#include "tests/geometry/support/geos.hpp"

#include <stdexcept>

#include <geos_c.h>

namespace kerf::test {
namespace {

GEOSContextHandle_t geos() {
  static const std::unique_ptr<GEOSContextHandle_HS, void (*)(GEOSContextHandle_t)> context{GEOS_init_r(),
                                                                                            GEOS_finish_r};
  return context.get();
}

GEOSCoordSequence* sequence_of(std::span<const Point> points, bool closed) {
  const auto size = static_cast<unsigned>(points.size() + (closed ? 1 : 0));
  GEOSCoordSequence* sequence = GEOSCoordSeq_create_r(geos(), size, 2);
  for (unsigned i = 0; i < size; ++i) {
    GEOSCoordSeq_setXY_r(geos(), sequence, i, points[i % points.size()].x, points[i % points.size()].y);
  }
  return sequence;
}

}  // namespace

Geos::Geos(GEOSGeom_t* owned) : geometry_{owned, [](GEOSGeom_t* g) { GEOSGeom_destroy_r(geos(), g); }} {
  if (owned == nullptr) throw std::runtime_error{"GEOS failed"};
}

Geos Geos::polygon(const Shape& shape) {
  std::vector<GEOSGeometry*> rings;
  for (const Ring& ring : shape)
    rings.push_back(GEOSGeom_createLinearRing_r(geos(), sequence_of(ring, true)));
  return Geos{
      GEOSGeom_createPolygon_r(geos(), rings[0], rings.data() + 1, static_cast<unsigned>(rings.size() - 1))};
}

Geos Geos::line(std::span<const Point> points) {
  GEOSCoordSequence* sequence = sequence_of(points, false);
  return Geos{points.size() == 1 ? GEOSGeom_createPoint_r(geos(), sequence)
                                 : GEOSGeom_createLineString_r(geos(), sequence)};
}

Geos Geos::union_of(std::span<const Shape> shapes) {
  std::vector<GEOSGeometry*> members;
  for (const Shape& shape : shapes) members.push_back(polygon(shape).geometry_.release());
  const Geos all{GEOSGeom_createCollection_r(geos(), GEOS_MULTIPOLYGON, members.data(),
                                             static_cast<unsigned>(members.size()))};
  return Geos{GEOSUnaryUnion_r(geos(), all.geometry_.get())};
}

bool Geos::is_valid() const { return GEOSisValid_r(geos(), geometry_.get()) == 1; }

double Geos::area() const {
  double area = 0;
  GEOSArea_r(geos(), geometry_.get(), &area);
  return area;
}

double Geos::length() const {
  double length = 0;
  GEOSLength_r(geos(), geometry_.get(), &length);
  return length;
}

bool Geos::intersects(const Geos& other) const {
  return GEOSIntersects_r(geos(), geometry_.get(), other.geometry_.get()) == 1;
}

Geos Geos::boundary() const { return Geos{GEOSBoundary_r(geos(), geometry_.get())}; }
Geos Geos::grown(double distance) const { return Geos{GEOSBuffer_r(geos(), geometry_.get(), distance, 16)}; }

Geos Geos::intersection(const Geos& other) const {
  return Geos{GEOSIntersection_r(geos(), geometry_.get(), other.geometry_.get())};
}

Geos Geos::minus(const Geos& other) const {
  return Geos{GEOSDifference_r(geos(), geometry_.get(), other.geometry_.get())};
}

std::vector<Geos> Geos::split(const Geos& blade) const {
  const Geos noded{GEOSUnion_r(geos(), boundary().geometry_.get(), blade.geometry_.get())};
  const GEOSGeometry* lines = noded.geometry_.get();
  const Geos faces{GEOSPolygonize_r(geos(), &lines, 1)};
  std::vector<Geos> inside;
  for (int i = 0; i < GEOSGetNumGeometries_r(geos(), faces.geometry_.get()); ++i) {
    const GEOSGeometry* face = GEOSGetGeometryN_r(geos(), faces.geometry_.get(), i);
    const Geos sample{GEOSPointOnSurface_r(geos(), face)};
    if (GEOSContains_r(geos(), geometry_.get(), sample.geometry_.get()) == 1) {
      inside.push_back(Geos{GEOSGeom_clone_r(geos(), face)});
    }
  }
  return inside;
}

std::string Geos::text() const {
  GEOSWKTWriter* writer = GEOSWKTWriter_create_r(geos());
  GEOSWKTWriter_setTrim_r(geos(), writer, 1);
  char* written = GEOSWKTWriter_write_r(geos(), writer, geometry_.get());
  std::string text = written;
  GEOSFree_r(geos(), written);
  GEOSWKTWriter_destroy_r(geos(), writer);
  return text;
}

}  // namespace kerf::test
