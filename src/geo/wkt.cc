#include <fmt/format.h>

#include <array>
#include <charconv>

#include "base/error.h"
#include "base/text.h"
#include "geo/checks.h"
#include "geo/shape.h"

namespace nq::geo {
namespace {

constexpr std::array<std::string_view, 7> kWktTypes = {
    "POINT", "LINESTRING", "POLYGON", "MULTIPOINT", "MULTILINESTRING", "MULTIPOLYGON", "GEOMETRYCOLLECTION"};

class WktReader {
 public:
  explicit WktReader(std::string_view text) : text_(TrimSpace(text)), rest_(text_) {}

  Shape ReadAll() {
    Shape shape = ReadTagged(0);
    if (!rest_.empty()) throw Expected("the end");
    return shape;
  }

 private:
  Error Expected(std::string_view what) const {
    return QueryError(
        fmt::format("Invalid WKT: expected {} at position {}", what, text_.size() - rest_.size()));
  }

  bool Accept(std::string_view word) {
    rest_ = TrimSpace(rest_);
    if (!EqualsIgnoreCase(rest_.substr(0, word.size()), word)) return false;
    rest_.remove_prefix(word.size());
    return true;
  }

  void Expect(std::string_view word) {
    if (!Accept(word)) throw Expected(fmt::format("'{}'", word));
  }

  double ReadNumber() {
    Accept("+");
    double number = 0;
    const auto [end, error] = std::from_chars(rest_.begin(), rest_.end(), number);
    if (error != std::errc()) throw Expected("a number");
    rest_.remove_prefix(end - rest_.begin());
    return number;
  }

  Point ReadPoint() {
    const double longitude = ReadNumber();
    return CheckedPoint(longitude, ReadNumber());
  }

  Shape ReadTagged(int depth) {
    CheckDepth(depth);
    if (Accept("FULLGLOBE")) return {ShapeKind::kPolygon, {}, {{ShapeKind::kLine}}};
    for (size_t i = 0; i < kWktTypes.size(); ++i) {
      if (Accept(kWktTypes[i])) return ReadBody(static_cast<ShapeKind>(i + 1), depth);
    }
    throw Expected("a geometry type");
  }

  Shape ReadMember(ShapeKind kind, int depth) {
    if (kind == ShapeKind::kCollection) return ReadTagged(depth + 1);
    if (kind == ShapeKind::kPolygon) return ReadBody(ShapeKind::kLine, depth);
    // The points of a MULTIPOINT may go without parentheses.
    if (kind == ShapeKind::kMultiPoint && !TrimSpace(rest_).starts_with('(')) {
      return Accept("EMPTY") ? Shape() : Shape{ShapeKind::kPoint, {ReadPoint()}};
    }
    return ReadBody(MemberKind(kind), depth);
  }

  Shape ReadBody(ShapeKind kind, int depth) {
    if (Accept("EMPTY")) return {};
    Shape shape{kind};
    Expect("(");
    do {
      if (kind <= ShapeKind::kLine) {
        shape.points.push_back(ReadPoint());
      } else if (Shape member = ReadMember(kind, depth); !IsEmpty(member)) {
        shape.parts.push_back(std::move(member));
      }
    } while (kind != ShapeKind::kPoint && Accept(","));
    Expect(")");
    return shape;
  }

  std::string_view text_;
  std::string_view rest_;
};

std::string PointText(const Point& point) {
  return fmt::format("{:.15g} {:.15g}", point.longitude, point.latitude);
}

std::string BodyText(const Shape& shape) {
  std::vector<std::string> items;
  items.reserve(shape.points.size() + shape.parts.size());
  for (const Point& point : shape.points) items.push_back(PointText(point));
  for (const Shape& part : shape.parts) {
    if (shape.kind == ShapeKind::kCollection) {
      items.push_back(ToWkt(part));
    } else {
      items.push_back(shape.kind == ShapeKind::kMultiPoint ? PointText(part.points.front()) : BodyText(part));
    }
  }
  return "(" + Join(items, ", ") + ")";
}

}  // namespace

Shape FromWkt(std::string_view wkt) { return WktReader(wkt).ReadAll(); }

std::string ToWkt(const Shape& shape) {
  if (CountVertices(shape) == 0) return IsEmpty(shape) ? "GEOMETRYCOLLECTION EMPTY" : "FULLGLOBE";
  return std::string(kWktTypes.at(static_cast<size_t>(shape.kind) - 1)) + BodyText(shape);
}

}  // namespace nq::geo
