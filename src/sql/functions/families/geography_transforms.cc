// Functions that compute one GEOGRAPHY from others, and S2 cells.
#include <cmath>

#include "base/limits.h"
#include "base/text.h"
#include "sql/functions/geography/arguments.h"

namespace nq::sql::geography_transforms_family {
namespace {

using geo::Overlay;
using geo::ToWkb;
using Text = std::string_view;
using MaybeString = std::optional<std::string>;

constexpr int64_t kFinestLevel = 30;

template <Overlay kOverlay>
std::string Combine(Wkb a, Wkb b) {
  return ToWkb(RegionOf(a)->Combine(kOverlay, *RegionOf(b)));
}

// The parts are normal already, so their rings are oriented.
MaybeString UniteAll(List<Wkb> list) {
  geo::Shape all{.parts = ShapesOf(list)};
  if (all.parts.empty() && list.size() > 0) return std::nullopt;
  return ToWkb(geo::Normalize(all, {.oriented = true}));
}

std::string CentroidOf(std::span<const geo::Shape> shapes) {
  const auto centroid = geo::TheSphere().Centroid(shapes);
  return centroid ? PointWkb(*centroid) : ToWkb({});
}

MaybeString ClosestPoint(Wkb a, Wkb b, bool use_spheroid) {
  RequireSphere(use_spheroid);
  if (IsEmpty(a) || IsEmpty(b)) return std::nullopt;
  return PointWkb(RegionOf(a)->ClosestPoint(*RegionOf(b)));
}

// `precision` is the segments of a quarter circle, or else a tolerance in metres.
template <bool kByTolerance>
MaybeString Buffer(Fail fail, Wkb wkb, double radius, double precision, bool use_spheroid, Text end_cap,
                   Text side_name) {
  using Side = geo::BufferOptions::Side;
  RequireSphere(use_spheroid);
  const std::string cap = AsciiUpper(end_cap);
  const std::string side = AsciiUpper(side_name);
  if (!std::isfinite(radius)) return fail("The radius of a buffer must be finite");
  if (!(precision > 0))
    return fail("{} must be positive", kByTolerance ? "tolerance_meters" : "num_seg_quarter_circle");
  if (cap != "ROUND" && cap != "FLAT") return fail("Invalid endcap: {}; it must be ROUND or FLAT", end_cap);
  if (side != "BOTH" && side != "LEFT" && side != "RIGHT")
    return fail("Invalid side: {}; it must be BOTH, LEFT or RIGHT", side_name);
  return ToWkb(RegionOf(wkb)->Buffer({radius, kByTolerance ? 0 : precision, kByTolerance ? precision : 0,
                                      cap == "FLAT",
                                      side == "BOTH"   ? Side::kBoth
                                      : side == "LEFT" ? Side::kLeft
                                                       : Side::kRight}));
}

MaybeString Simplify(Fail fail, Wkb wkb, double tolerance) {
  constexpr double kMostMetres = 7'800'000;
  if (!(tolerance >= 0 && tolerance <= kMostMetres))
    return fail("tolerance_meters of ST_SIMPLIFY must be between 0 and {}", kMostMetres);
  return ToWkb(RegionOf(wkb)->Simplify(tolerance));
}

// BigQuery rounds the grid's size to a power of ten.
MaybeString SnapToGrid(Fail fail, Wkb wkb, double size) {
  const double decimals = -std::round(std::log10(size));
  if (!(decimals >= 0 && decimals <= 10))
    return fail("grid_size of ST_SNAPTOGRID must be between 1e-10 and 1");
  return ToWkb(RegionOf(wkb)->SnapToGrid(static_cast<int>(decimals)));
}

std::optional<int64_t> CellId(Fail fail, Wkb wkb, int64_t level) {
  if (level < 0 || level > kFinestLevel) return fail("level of S2_CELLIDFROMPOINT must be between 0 and 30");
  const auto point = AsPoint(wkb);
  if (!point) return fail("Argument to S2_CELLIDFROMPOINT must be a single point geography");
  return geo::TheSphere().CellId(*point, static_cast<int>(level));
}

std::optional<std::vector<int64_t>> Covering(Fail fail, Wkb wkb, int64_t min_level, int64_t max_level,
                                             int64_t max_cells, double buffer) {
  if (min_level < 0 || min_level > max_level || max_level > kFinestLevel) {
    return fail("min_level and max_level of S2_COVERINGCELLIDS must be in order, between 0 and 30");
  }
  if (max_cells < 1 || std::cmp_greater(max_cells, limits::kGeographyVertices)) {
    return fail("max_cells of S2_COVERINGCELLIDS must be between 1 and {}", limits::kGeographyVertices);
  }
  if (!(buffer >= 0)) return fail("buffer of S2_COVERINGCELLIDS must not be negative");
  return RegionOf(wkb)->Covering(static_cast<int>(min_level), static_cast<int>(max_level),
                                 static_cast<int>(max_cells), buffer);
}

Parameter Option(const char* name, const Value& by_default) {
  return Optional(Parameter(by_default.type()).Named(name), by_default);
}

void Declare() {
  Scalar("ST_INTERSECTION").Takes({kGeography, kGeography}, kGeography).Runs(Combine<Overlay::kIntersection>);
  Scalar("ST_DIFFERENCE").Takes({kGeography, kGeography}, kGeography).Runs(Combine<Overlay::kDifference>);
  Scalar("ST_UNION")
      .Takes({kGeography, kGeography}, kGeography)
      .Runs(Combine<Overlay::kUnion>)
      .Takes({Type::Array(kGeography)}, kGeography)
      .Runs(UniteAll);
  GeographyAggregate("ST_UNION_AGG", kGeography, EachRow(UniteAll));
  Scalar("ST_CENTROID").Takes({kGeography}, kGeography).Runs([](Wkb wkb) {
    return CentroidOf({{geo::FromWkb(wkb)}});
  });
  GeographyAggregate("ST_CENTROID_AGG", kGeography,
                     EachRow([](List<Wkb> list) { return CentroidOf(ShapesOf(list)); }));
  Scalar("ST_CLOSESTPOINT").Takes({kGeography, kGeography, UseSpheroid()}, kGeography).Runs(ClosestPoint);
  Scalar("ST_CONVEXHULL").Takes({kGeography}, kGeography).Runs([](Wkb wkb) {
    return IsEmpty(wkb) ? MaybeString() : ToWkb(RegionOf(wkb)->ConvexHull());
  });
  Scalar("ST_SIMPLIFY").Takes({kGeography, kFloat64}, kGeography).Runs(Simplify);
  Scalar("ST_SNAPTOGRID").Takes({kGeography, kFloat64}, kGeography).Runs(SnapToGrid);

  const Parameter end_cap = Option("endcap", Value::String("ROUND"));
  const Parameter side = Option("side", Value::String("BOTH"));
  Scalar("ST_BUFFER")
      .Takes({kGeography, kFloat64, Option("num_seg_quarter_circle", Value::Float64(8)), UseSpheroid(),
              end_cap, side},
             kGeography)
      .Runs(Buffer<false>);
  Scalar("ST_BUFFERWITHTOLERANCE")
      .Takes(
          {kGeography, kFloat64, Parameter(kFloat64).Named("tolerance_meters"), UseSpheroid(), end_cap, side},
          kGeography)
      .Runs(Buffer<true>);

  Scalar("S2_CELLIDFROMPOINT")
      .Takes({kGeography, Option("level", Value::Int64(kFinestLevel))}, kInt64)
      .Runs(CellId);
  Scalar("S2_COVERINGCELLIDS")
      .Takes(
          {kGeography, Option("min_level", Value::Int64(0)), Option("max_level", Value::Int64(kFinestLevel)),
           Option("max_cells", Value::Int64(8)), Option("buffer", Value::Float64(0))},
          Type::Array(kInt64))
      .Runs(Covering);
}

const Family family("geography", Declare);

}  // namespace
}  // namespace nq::sql::geography_transforms_family
