#include <set>

#include "pointveil/core/text.h"
#include "pointveil/io/formats.h"
#include "pointveil/io/ply_rows.h"
#include "pointveil/io/scan_file.h"

namespace pointveil::io {
namespace {

constexpr size_t kPointsAtOnce = 50'000;

/// "scalar_Return_Number", as CloudCompare writes it, and "ReturnNumber" both give "returnnumber".
std::string plain_name(std::string name) {
  if (name.starts_with("scalar_")) name.erase(0, 7);
  std::erase_if(name, [](char letter) { return letter == '_' || letter == ' '; });
  return name;
}

int32_t as_code(double value) {
  if (!(value >= 0)) return kNoCode;
  if (value == std::floor(value) && value <= std::numeric_limits<int32_t>::max()) {
    return static_cast<int32_t>(value);
  }
  throw Error("its label {} is not a class code, which is a whole number", value);
}

class PlyScan final : public ScanFile {
 public:
  PlyScan(const Path& path, const std::optional<std::string>& label_field,
          const std::string& usual_field)
      : file_(path), ply_(file_.bytes()) {
    for (const PlyProperty& property : ply_.vertex().properties)
      facts_.fields.push_back(property.name);
    facts_.points = ply_.vertex().count;
    if (facts_.points > std::numeric_limits<uint32_t>::max()) {
      throw Error("it has {} points, and the limit is 4.29 billion", facts_.points);
    }
    const bool has_usual = !places_of({plain_name(usual_field)}).empty();
    if (label_field) find_labels(label_field->empty() && has_usual ? usual_field : *label_field);
    facts_.is_mesh = std::ranges::any_of(ply_.header().elements, [](const PlyElement& element) {
      return element.name == "face" && element.count > 0;
    });
    for (const std::string& comment : ply_.header().comments) {
      if (!comment.starts_with(kStampPrefix)) continue;
      facts_.stamp = comment.substr(kStampPrefix.size());
      break;  // the latest comes first
    }
  }

  void read(const Visitor& visit) const override {
    const auto first = [&](const std::set<std::string>& names) {
      const std::vector<size_t> found = places_of(names);
      return found.empty() ? std::nullopt : std::optional(found.front());
    };
    const std::array colour{first({"red", "r", "diffusered"}),
                            first({"green", "g", "diffusegreen"}),
                            first({"blue", "b", "diffuseblue"})};
    const auto intensity = first({"intensity", "reflectance", "remission"});
    const auto return_number = first({"returnnumber"});
    const auto returns = first({"numberofreturns"});

    std::vector<ScanPoint> points;
    ply_.for_each([&](const PlyElement& element, const PlyRow& row) {
      if (&element != &ply_.vertex()) return;
      const auto value = [&](const std::optional<size_t>& place) {
        return place ? static_cast<float>(row.scalars[*place]) : NAN;
      };
      const auto count = [&](const std::optional<size_t>& place) {
        return static_cast<uint8_t>(value(place) >= 1 ? std::min(value(place), 255.F) : 0);
      };
      points.push_back({.xyz = ply_.position(row),
                        .colour = {value(colour[0]), value(colour[1]), value(colour[2])},
                        .intensity = value(intensity),
                        .code = label_ ? as_code(row.scalars[*label_]) : kNoCode,
                        .return_number = count(return_number),
                        .returns = count(returns)});
      if (points.size() < kPointsAtOnce) return;
      visit(points);
      points.clear();
    });
    visit(points);
  }

  void check_writable(const Path& out, std::span<const int64_t> codes) const override {
    if (extension_of(out) != ".ply")
      throw Error("its labelled copy must end in .ply, unlike {}", out.string());
    const auto most = static_cast<double>(std::ranges::max(codes));
    if (label_ && label_type().read(label_type().bytes_of(most).data()) != most) {
      throw Error("the model has the class {}, which the type of its field '{}' cannot hold", most,
                  facts_.fields[*label_]);
    }
  }

  void write(const Path& out, const Labelling& labelling) const override {
    AtomicFile file(out);
    std::string pending;
    const char* copied = file_.bytes().begin();
    const auto copy_up_to = [&](const char* end) {
      pending.append(std::exchange(copied, end), end);
    };

    const PlyHeader& header = ply_.header();
    const std::string_view rest(header.format_end, file_.bytes().end());
    const std::string_view ending = rest.substr(0, rest.starts_with("\r\n") ? 2 : 1);
    copy_up_to(header.format_end);
    pending += fmt::format("{}comment {}{}", ending, kStampPrefix, labelling.stamp);
    copy_up_to(ply_.vertex().end);
    pending +=
        fmt::format("{0}property float {1}{0}property int {2}", ending, unused_name("confidence"),
                    unused_name(label_ ? "original_class" : labelling.field));

    const bool big_endian = ply_.vertex().properties[0].type.big_endian;
    const auto spelt = [&](const ScalarType& type, auto value) {
      return header.binary ? type.bytes_of(value) : fmt::to_string(value);
    };
    const std::string gap = header.binary ? "" : " ";
    size_t point = 0;
    ply_.for_each([&](const PlyElement& element, const PlyRow& row) {
      if (&element != &ply_.vertex()) return;
      const int32_t code = labelling.codes.at(point);
      if (label_ && code != kNoCode) {
        copy_up_to(row.bytes[*label_].begin());
        pending += spelt(label_type(), code);
        copied = row.bytes[*label_].end();
      }
      copy_up_to(row.bytes.back().end());
      pending += gap + spelt({at::kFloat, big_endian}, labelling.confidence[point++]);
      pending += gap + spelt({at::kInt, big_endian}, label_ ? as_code(row.scalars[*label_]) : code);
      if (point % kPointsAtOnce == 0) file.write(std::exchange(pending, {}));
    });
    file.write(pending);
    file.write({copied, file_.bytes().end()});
    file.commit();
  }

 private:
  std::vector<size_t> places_of(const std::set<std::string>& plain_names) const {
    std::vector<size_t> places;
    for (size_t place = 0; place < facts_.fields.size(); ++place) {
      const std::string& name = facts_.fields[place];
      if (plain_names.contains(plain_name(name)) && ply_.place_of(name) == place)
        places.push_back(place);
    }
    return places;
  }

  void find_labels(const std::string& wanted) {
    const std::vector<size_t> places = places_of(
        wanted.empty() ? std::set<std::string>{"classification", "class", "classid", "label",
                                               "labels", "semantic", "semanticlabel", "semclass"}
                       : std::set{plain_name(wanted)});
    if (places.size() > 1) {
      throw Error("its labels could be '{}' or '{}': choose with --label-field",
                  facts_.fields[places[0]], facts_.fields[places[1]]);
    }
    if (places.empty() && !wanted.empty()) {
      throw Error("it has no field '{}': {}", wanted, suggest(wanted, facts_.fields));
    }
    if (places.empty()) return;
    label_ = places[0];
    facts_.has_codes = true;
    facts_.asprs_codes = plain_name(facts_.fields[places[0]]) == "classification";
  }

  const ScalarType& label_type() const { return ply_.vertex().properties[label_.value_or(0)].type; }

  MappedFile file_;
  PlyRows ply_;
  std::optional<size_t> label_;
};

}  // namespace

std::unique_ptr<ScanFile> open_ply_scan(const Path& path,
                                        const std::optional<std::string>& label_field,
                                        const std::string& usual_field) {
  return std::make_unique<PlyScan>(path, label_field, usual_field);
}

}  // namespace pointveil::io
