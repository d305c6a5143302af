// Functions that make a GEOGRAPHY from coordinates, text or other geographies, and spell one.
#include <algorithm>

#include "base/text.h"
#include "geo/checks.h"
#include "sql/functions/geography/arguments.h"

namespace nq::sql::geography_construction_family {
namespace {

using geo::Shape;
using geo::ShapeKind;
using Text = std::string_view;
using MaybeString = std::optional<std::string>;

std::string Stored(const Shape& shape, const geo::Reading& reading = {}) {
  return geo::ToWkb(geo::Normalize(shape, reading));
}

std::string MakePoint(double longitude, double latitude) {
  return PointWkb(geo::CheckedPoint(longitude, latitude));
}

Shape FromHexWkb(Text text) {
  const auto wkb = HexDecode(text);
  if (!wkb) throw QueryError("Invalid WKB: the text is not hexadecimal");
  return geo::FromWkb(*wkb);
}

template <Shape (*kRead)(Text)>
MaybeString Read(Fail fail, Text text, bool oriented, bool planar, bool make_valid) {
  if (oriented && (planar || make_valid))
    return fail("oriented cannot be TRUE together with planar or make_valid");
  return Stored(kRead(text), {oriented, planar, make_valid});
}

std::string FromGeoJson(Text text, bool make_valid) {
  return Stored(geo::FromGeoJson(text), {.planar = true, .make_valid = make_valid});
}

Shape ThroughUnitVectors(Shape shape) {
  for (geo::Point& point : shape.points) point = geo::TheSphere().ThroughUnitVector(point);
  for (Shape& part : shape.parts) part = ThroughUnitVectors(std::move(part));
  return shape;
}

bool HasNull(const List<Wkb>& list) {
  for (size_t i = 0; i < list.size(); ++i) {
    if (list.IsNull(i)) return true;
  }
  return false;
}

std::string JoinLines(std::span<const Shape> shapes) {
  Shape line{ShapeKind::kLine};
  for (const Shape& shape : shapes) {
    if (shape.kind > ShapeKind::kLine && !geo::IsEmpty(shape)) {
      throw QueryError("Arguments to ST_MAKELINE must be single points or linestrings");
    }
    line.points.insert(line.points.end(), shape.points.begin(), shape.points.end());
  }
  return Stored(line);
}

// An empty geography stands for the whole globe, as the first ring.
std::string JoinRings(std::vector<Shape> rings, bool oriented) {
  const bool starts_full = !rings.empty() && geo::IsEmpty(rings[0]);
  std::erase_if(rings, geo::IsEmpty);
  for (Shape& ring : rings) {
    if (ring.kind != ShapeKind::kLine) throw QueryError("The rings of a polygon must be single linestrings");
    if (ring.points.front() != ring.points.back()) ring.points.push_back(ring.points.front());
  }
  Shape normal = geo::Normalize({ShapeKind::kPolygon, {}, std::move(rings)}, {.oriented = oriented});
  if (!oriented && !starts_full && normal.kind == ShapeKind::kMultiPolygon)
    throw QueryError("The shell of a polygon must cover its holes, which may not be nested");
  std::string polygon = geo::ToWkb(normal);
  if (!starts_full || (oriented && !IsEmpty(polygon))) return polygon;
  return geo::ToWkb(geo::TheSphere()
                        .Index(geo::FromWkt("FULLGLOBE"))
                        ->Combine(geo::Overlay::kDifference, *RegionOf(polygon)));
}

MaybeString MakePolygon(Wkb shell, List<Wkb> holes) {
  if (HasNull(holes)) return std::nullopt;
  std::vector<Shape> rings = ShapesOf(holes);
  rings.insert(rings.begin(), geo::FromWkb(shell));
  return JoinRings(std::move(rings), /*oriented=*/false);
}

constexpr Text kGeohashDigits = "0123456789bcdefghjkmnpqrstuvwxyz";
constexpr int64_t kGeohashLength = 20;

// The cell of a geohash. Its bits halve the longitudes and the latitudes in turn.
class GeohashCell {
 public:
  geo::Point middle() const { return {middle_[0], middle_[1]}; }
  bool IsInUpperHalf(geo::Point point) const {
    return (axis_ == 0 ? point.longitude : point.latitude) >= middle_[axis_];
  }
  void Halve(bool upper) {
    reach_[axis_] /= 2;
    middle_[axis_] += upper ? reach_[axis_] : -reach_[axis_];
    axis_ = 1 - axis_;
  }

 private:
  double middle_[2] = {0, 0};
  double reach_[2] = {180, 90};
  int axis_ = 0;
};

MaybeString ToGeohash(Wkb wkb, int64_t length) {
  if (length < 1 || length > kGeohashLength) length = kGeohashLength;
  if (IsEmpty(wkb)) return std::nullopt;
  const geo::Point point = Require(ShapeKind::kPoint, wkb, "ST_GEOHASH").points[0];
  GeohashCell cell;
  std::string hash;
  while (std::ssize(hash) < length) {
    size_t digit = 0;
    for (int bit = 0; bit < 5; ++bit) {
      digit = digit * 2 + (cell.IsInUpperHalf(point) ? 1 : 0);
      cell.Halve(digit % 2 == 1);
    }
    hash += kGeohashDigits[digit];
  }
  return hash;
}

MaybeString FromGeohash(Fail fail, Text hash) {
  GeohashCell cell;
  for (const char letter : AsciiLower(hash)) {
    const size_t digit = kGeohashDigits.find(letter);
    if (digit == Text::npos) return fail("Invalid GeoHash: {}", hash);
    for (int bit = 4; bit >= 0; --bit) cell.Halve((digit >> bit & 1) != 0);
  }
  return PointWkb(cell.middle());
}

void Declare() {
  const auto flag = [](const char* name) {
    return Optional(Parameter(kBool).NamedOnly(name), Value::Bool(false));
  };
  const Parameter oriented = Optional(Parameter(kBool).Named("oriented"), Value::Bool(false));
  const Type geographies = Type::Array(kGeography);

  Scalar("ST_GEOGPOINT").Takes({kFloat64, kFloat64}, kGeography).Runs(MakePoint);
  Scalar("ST_GEOGFROMTEXT")
      .Takes({kString, oriented, flag("planar"), flag("make_valid")}, kGeography)
      .Runs(Read<geo::FromWkt>);
  Scalar("ST_GEOGFROMWKB")
      .Takes({kBytes, oriented, flag("planar"), flag("make_valid")}, kGeography)
      .Runs(Read<geo::FromWkb>)
      .Takes({kString, oriented, flag("planar"), flag("make_valid")}, kGeography)
      .Runs(Read<FromHexWkb>);
  Scalar("ST_GEOGFROMGEOJSON").Takes({kString, flag("make_valid")}, kGeography).Runs(FromGeoJson);
  Scalar("ST_GEOGFROM")
      .Takes({kString}, kGeography)
      .Runs([](Text text) { return geo::ToWkb(geo::FromText(text)); })
      .Takes({kBytes}, kGeography)
      .Runs([](Text wkb) { return Stored(geo::FromWkb(wkb)); });
  Scalar("ST_GEOGPOINTFROMGEOHASH").Takes({kString}, kGeography).Runs(FromGeohash);

  Scalar("ST_MAKELINE")
      .Takes({kGeography, kGeography}, kGeography)
      .Runs([](Wkb first, Wkb second) { return JoinLines({{geo::FromWkb(first), geo::FromWkb(second)}}); })
      .Takes({geographies}, kGeography)
      .Runs([](List<Wkb> parts) { return HasNull(parts) ? MaybeString() : JoinLines(ShapesOf(parts)); });
  Scalar("ST_MAKEPOLYGON")
      .Takes({kGeography, Optional(geographies, Value(geographies, std::vector<Value>()))}, kGeography)
      .Runs(MakePolygon);
  Scalar("ST_MAKEPOLYGONORIENTED").Takes({geographies}, kGeography).Runs([](List<Wkb> rings) {
    return HasNull(rings) ? MaybeString() : JoinRings(ShapesOf(rings), /*oriented=*/true);
  });

  Scalar("ST_ASTEXT").Takes({kGeography}, kString).Runs([](Wkb wkb) {
    return geo::ToWkt(geo::FromWkb(wkb));
  });
  Scalar("ST_ASBINARY").Takes({kGeography}, kBytes).Runs([](Wkb wkb) {
    return geo::ToWkb(ThroughUnitVectors(geo::FromWkb(wkb)));
  });
  Scalar("ST_ASGEOJSON").Takes({kGeography}, kString).Runs([](Wkb wkb) {
    return geo::ToGeoJson(geo::TheSphere().Flatten(geo::FromWkb(wkb)));
  });
  Scalar("ST_GEOHASH")
      .Takes({kGeography, Optional(kInt64, Value::Int64(kGeohashLength))}, kString)
      .Runs(ToGeohash);
  Refuse("ST_REGIONSTATS", "needs Earth Engine");
}

const Family family("geography", Declare);

}  // namespace
}  // namespace nq::sql::geography_construction_family
