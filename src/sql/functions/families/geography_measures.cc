// Sizes, distances, directions and bounds of geographies, and how two of them relate.
#include <algorithm>
#include <cmath>
#include <numbers>

#include "base/limits.h"
#include "geo/checks.h"
#include "geo/spheroid.h"
#include "sql/functions/geography/arguments.h"

namespace nq::sql::geography_measures_family {
namespace {

using geo::FromWkb;
using geo::Point;
using geo::Relation;
using geo::Shape;
using geo::ShapeKind;
using geo::TheSphere;
using MaybeDouble = std::optional<double>;

constexpr double kFullTurn = 2 * std::numbers::pi;
bool EitherIsEmpty(Wkb a, Wkb b) { return IsEmpty(a) || IsEmpty(b); }

double Area(Wkb wkb, bool use_spheroid) {
  RequireSphere(use_spheroid);
  return RegionOf(wkb)->Area();
}

// Of the lines, or of the polygons' rings.
template <ShapeKind kKind>
double Length(Wkb wkb, bool use_spheroid) {
  RequireSphere(use_spheroid);
  const Shape shape = FromWkb(wkb);
  double length = 0;
  for (const Shape* simple : geo::SimpleShapes(shape)) {
    if (simple->kind != kKind) continue;
    length += TheSphere().Length(simple->points);
    for (const Shape& ring : simple->parts) length += TheSphere().Length(ring.points);
  }
  return length;
}

MaybeDouble Distance(Wkb a, Wkb b, bool use_spheroid) {
  if (EitherIsEmpty(a, b)) return std::nullopt;
  if (use_spheroid) {
    // Between the points that are nearest on the sphere.
    const Point near = AsPoint(a) ? *AsPoint(a) : RegionOf(a)->ClosestPoint(*RegionOf(b));
    return geo::SpheroidDistance(
        near, AsPoint(b) ? *AsPoint(b) : RegionOf(b)->ClosestPoint(*RegionOf(PointWkb(near))));
  }
  const auto first = AsPoint(a);
  const auto second = AsPoint(b);
  return first && second ? TheSphere().Distance(*first, *second) : RegionOf(a)->Distance(*RegionOf(b));
}

MaybeDouble MaxDistance(Wkb a, Wkb b, bool use_spheroid) {
  RequireSphere(use_spheroid);
  return EitherIsEmpty(a, b) ? MaybeDouble() : RegionOf(a)->MaxDistance(*RegionOf(b));
}

MaybeDouble HausdorffDistance(Wkb a, Wkb b, bool directed) {
  if (EitherIsEmpty(a, b)) return std::nullopt;
  const double forward = RegionOf(a)->DirectedHausdorffDistance(*RegionOf(b));
  return directed ? forward : std::max(forward, RegionOf(b)->DirectedHausdorffDistance(*RegionOf(a)));
}

template <MaybeDouble (*kDistance)(Wkb, Wkb, bool)>
bool IsWithinDistance(Wkb a, Wkb b, double limit, bool option) {
  const MaybeDouble distance = kDistance(a, b, option);
  return distance && *distance <= limit;
}

// Clockwise from north. Nothing between the same or opposite points.
MaybeDouble Azimuth(Wkb from_wkb, Wkb to_wkb) {
  const Point from = Require(ShapeKind::kPoint, from_wkb, "ST_AZIMUTH or ST_ANGLE").points[0];
  const Point to = Require(ShapeKind::kPoint, to_wkb, "ST_AZIMUTH or ST_ANGLE").points[0];
  const auto radians = [](double degrees) { return degrees * kFullTurn / 360; };
  const double turn = radians(to.longitude - from.longitude);
  const double east = std::sin(turn) * std::cos(radians(to.latitude));
  const double north = std::cos(radians(from.latitude)) * std::sin(radians(to.latitude)) -
                       std::sin(radians(from.latitude)) * std::cos(radians(to.latitude)) * std::cos(turn);
  if (std::hypot(east, north) < 1e-15) return std::nullopt;
  const double azimuth = std::atan2(east, north);
  return azimuth < 0 ? azimuth + kFullTurn : azimuth;
}

MaybeDouble Angle(Wkb first, Wkb vertex, Wkb second) {
  const MaybeDouble from = Azimuth(vertex, first);
  const MaybeDouble to = Azimuth(vertex, second);
  if (!from || !to) return std::nullopt;
  return *to - *from + (*to < *from ? kFullTurn : 0);
}

bool Relates(Relation relation, Wkb a, Wkb b) {
  if (relation != Relation::kCovers && AsPoint(a)) std::swap(a, b);
  return !EitherIsEmpty(a, b) && RegionOf(a)->Relates(relation, *RegionOf(b));
}

bool Intersects(Wkb a, Wkb b) { return Relates(Relation::kIntersects, a, b); }
bool Disjoint(Wkb a, Wkb b) { return !Intersects(a, b); }
bool Touches(Wkb a, Wkb b) { return Intersects(a, b) && !Relates(Relation::kInteriorsIntersect, a, b); }
bool Covers(Wkb a, Wkb b) { return Relates(Relation::kCovers, a, b); }
bool CoveredBy(Wkb a, Wkb b) { return Covers(b, a); }
bool Contains(Wkb a, Wkb b) { return Covers(a, b) && Relates(Relation::kInteriorsIntersect, a, b); }
bool Within(Wkb a, Wkb b) { return Contains(b, a); }
bool Equals(Wkb a, Wkb b) { return a == b || (Covers(a, b) && Covers(b, a)); }

bool IntersectsBox(Wkb wkb, double west, double south, double east, double north) {
  const Point low = geo::CheckedPoint(west, std::min(south, north));
  const Point high = geo::CheckedPoint(east, std::max(south, north));
  const int within = int{std::abs(west) <= 180} + int{std::abs(east) <= 180};
  if (within == 0 || (within == 1 && (east < west || east - west > 360))) {
    throw QueryError(
        "The longitudes of ST_INTERSECTSBOX must be between -180 and 180; or one, with the east at most 360 "
        "past the west");
  }
  const bool all_around = east - west >= 360;
  return RegionOf(wkb)->Intersects(
      {all_around ? -180 : low.longitude, low.latitude, all_around ? 180 : high.longitude, high.latitude});
}

// Leaves out the widest gap between the boxes' longitudes. A box over the antimeridian ends past 180.
// One of `most_degrees` or more goes all around.
std::optional<std::vector<double>> Extent(std::vector<geo::Box> boxes, double most_degrees) {
  if (boxes.empty()) return std::nullopt;
  std::ranges::sort(boxes, {}, &geo::Box::west);
  geo::Box extent = {-180, 90, -180, -90};
  for (geo::Box& box : boxes) {
    if (box.east < box.west) box.east += 360;
    extent = {boxes[0].west, std::min(extent.south, box.south), std::max(extent.east, box.east),
              std::max(extent.north, box.north)};
  }
  double widest = extent.west + 360 - extent.east;
  double reached = std::max(boxes[0].east, extent.east - 360);
  for (const geo::Box& box : boxes) {
    if (box.west - reached > std::max(widest, 0.0)) {
      widest = box.west - reached;
      extent = {box.west, extent.south, reached + 360, extent.north};
    }
    reached = std::max(reached, box.east);
  }
  if (360 - widest >= most_degrees) return {{-180, extent.south, 180, extent.north}};
  return {{extent.west, extent.south, extent.east, extent.north}};
}

std::optional<std::vector<double>> ExtentOf(List<Wkb> list, double most_degrees) {
  std::vector<geo::Box> boxes;
  for (size_t i = 0; i < list.size(); ++i) {
    ThreadContext::CheckCancelled();
    if (!list.IsNull(i) && !IsEmpty(list[i])) boxes.push_back(RegionOf(list[i])->Bounds());
  }
  return Extent(std::move(boxes), most_degrees);
}

void DeclareBounds() {
  const Type box =
      Type::Struct({{"xmin", kFloat64}, {"ymin", kFloat64}, {"xmax", kFloat64}, {"ymax", kFloat64}});
  const Kernel extent("extent", {Type::Array(kGeography), kFloat64}, Type::Array(kFloat64),
                      EachRow(ExtentOf));
  const auto box_of = [extent](const std::string& list, const char* most_degrees) {
    return Let(
        {{extent({list, most_degrees}), Type::Array(kFloat64)}}, [](const std::vector<Argument>& sides) {
          return Substitute(
              "(CASE WHEN $1 IS NOT NULL THEN " + StructSql({"$1[1]", "$1[2]", "$1[3]", "$1[4]"}) + " END)",
              SqlOf(sides));
        });
  };
  Scalar("ST_BOUNDINGBOX").Takes({kGeography}, box).LowersSafely([box_of](const Call& call) {
    return box_of("[" + call.sql(0) + "]", "360");
  });
  Aggregate("ST_EXTENT").Takes({kGeography}, box).LowersSafely([box_of](const Call& call) {
    return box_of(call.Collect(call.arguments[0]), "180");
  });
}

// DBSCAN. Clusters are numbered from 0, in the order of their first core members; noise has none.
std::vector<std::optional<int64_t>> Cluster(const std::vector<std::string>& members, double reach,
                                            int64_t minimum) {
  std::vector<std::optional<int64_t>> clusters(members.size());
  const auto neighbors_of_core = [&](size_t member) {
    std::vector<size_t> near;
    for (size_t i = 0; i < members.size(); ++i) {
      ThreadContext::CheckCancelled();
      if (IsWithinDistance<Distance>(members[member], members[i], reach, false)) near.push_back(i);
    }
    return std::ssize(near) >= minimum ? near : std::vector<size_t>();
  };
  int64_t count = 0;
  for (size_t seed = 0; seed < members.size(); ++seed) {
    if (clusters[seed] || neighbors_of_core(seed).empty()) continue;
    clusters[seed] = count;
    for (std::vector<size_t> pending = {seed}; !pending.empty();) {
      const std::vector<size_t> near = neighbors_of_core(pending.back());
      pending.pop_back();
      for (const size_t neighbor : near) {
        if (!clusters[neighbor]) pending.push_back(neighbor);
        clusters[neighbor] = clusters[neighbor].value_or(count);
      }
    }
    ++count;
  }
  return clusters;
}

// Each row comes with its whole partition, so the last partition's clusters are kept.
std::optional<int64_t> ClusterOf(Fail fail, Wkb wkb, List<Wkb> partition, double reach, int64_t minimum) {
  if (!(reach >= 0) || minimum < 0)
    return fail("epsilon and minimum_geographies of ST_CLUSTERDBSCAN must not be negative");

  thread_local std::vector<std::string> members;
  thread_local std::pair<double, int64_t> settings;
  thread_local std::vector<std::optional<int64_t>> clusters;
  bool same = members.size() == partition.size() && settings == std::pair(reach, minimum);
  for (size_t i = 0; same && i < members.size(); ++i) same = members[i] == partition[i];
  if (!same) {
    std::vector<std::string> next(partition.size());
    for (size_t i = 0; i < next.size(); ++i) next[i] = partition[i];
    clusters = Cluster(next, reach, minimum);
    members = std::move(next);
    settings = {reach, minimum};
  }
  return clusters.at(std::ranges::find(members, wkb) - members.begin());
}

void DeclareClusters() {
  const Kernel cluster("cluster", {kGeography, Type::Array(kGeography), kFloat64, kInt64}, kInt64,
                       EachRow(ClusterOf));
  Analytic("ST_CLUSTERDBSCAN")
      .With(kNoWindowFrame)
      .Takes({kGeography, Parameter(kFloat64).Constant(), Parameter(kInt64).Constant()}, kInt64)
      .LowersSafely([cluster](const Call& call) {
        Call whole = call;
        whole.modifiers.over->frame = "ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING";
        const Argument rows{whole.modifiers.over->precompute(whole.Aggregate("count", {call.sql(0)})),
                            kInt64};
        const std::string counted =
            RequireWithin(rows, 0, limits::kClusteredGeographies,
                          "The number of geographies in a partition of ST_CLUSTERDBSCAN");
        const std::string partition =
            whole.Aggregate("list", {call.sql(0)}, counted + " > 0 AND " + call.sql(0) + " IS NOT NULL");
        return cluster({call.sql(0), partition, call.sql(1), call.sql(2)});
      });
}

void Declare() {
  const Parameter directed = Optional(Parameter(kBool).NamedOnly("directed"), Value::Bool(false));
  Scalar("ST_AREA").Takes({kGeography, UseSpheroid()}, kFloat64).Runs(Area);
  Scalar("ST_LENGTH").Takes({kGeography, UseSpheroid()}, kFloat64).Runs(Length<ShapeKind::kLine>);
  Scalar("ST_PERIMETER").Takes({kGeography, UseSpheroid()}, kFloat64).Runs(Length<ShapeKind::kPolygon>);
  Scalar("ST_DISTANCE").Takes({kGeography, kGeography, UseSpheroid()}, kFloat64).Runs(Distance);
  Scalar("ST_MAXDISTANCE").Takes({kGeography, kGeography, UseSpheroid()}, kFloat64).Runs(MaxDistance);
  Scalar("ST_HAUSDORFFDISTANCE").Takes({kGeography, kGeography, directed}, kFloat64).Runs(HausdorffDistance);
  Scalar("ST_DWITHIN", Fails::kBySettings)
      .Takes({kGeography, kGeography, kFloat64, UseSpheroid()}, kBool)
      .Runs(IsWithinDistance<Distance>);
  Scalar("ST_HAUSDORFFDWITHIN")
      .Takes({kGeography, kGeography, kFloat64, directed}, kBool)
      .Runs(IsWithinDistance<HausdorffDistance>);
  Scalar("ST_AZIMUTH").Takes({kGeography, kGeography}, kFloat64).Runs(Azimuth);
  Scalar("ST_ANGLE").Takes({kGeography, kGeography, kGeography}, kFloat64).Runs(Angle);

  constexpr std::pair<std::string_view, bool (*)(Wkb, Wkb)> kPredicates[] = {
      {"ST_INTERSECTS", Intersects}, {"ST_DISJOINT", Disjoint},   {"ST_TOUCHES", Touches},
      {"ST_COVERS", Covers},         {"ST_COVEREDBY", CoveredBy}, {"ST_CONTAINS", Contains},
      {"ST_WITHIN", Within},         {"ST_EQUALS", Equals}};
  for (const auto& [name, predicate] : kPredicates)
    Scalar(name, Fails::kNever).Takes({kGeography, kGeography}, kBool).Runs(predicate);
  Scalar("ST_INTERSECTSBOX")
      .Takes({kGeography, kFloat64, kFloat64, kFloat64, kFloat64}, kBool)
      .Runs(IntersectsBox);
  DeclareBounds();
  DeclareClusters();
}

const Family family("geography", Declare);

}  // namespace
}  // namespace nq::sql::geography_measures_family
