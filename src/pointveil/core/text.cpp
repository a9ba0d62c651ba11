#include "pointveil/core/text.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <cmath>
#include <numeric>
#include <utility>

namespace pointveil {
namespace {

/// The words that other tools use for one of our names. They only lead to a suggestion: none is
/// accepted in place of the name. Spellings such as "color" are near enough without an entry.
struct Synonyms {
  std::string_view name;
  std::string_view usual;  ///< separated by spaces
};

constexpr auto kSynonyms = std::to_array<Synonyms>({
    // Commands
    {"finetune", "train fit"},
    {"pretrain", "train fit"},
    {"evaluate", "test val validate"},
    {"predict", "infer inference"},
    {"embed", "features extract encode"},
    {"probe", "linear_probe linear_eval"},
    {"resume", "continue"},
    {"info", "inspect describe stats"},
    {"recipes", "configs"},
    // Flags
    {"out", "output output_dir out_dir save_dir"},
    {"from", "checkpoint ckpt pretrained weights"},
    {"recipe", "config cfg"},
    {"threads", "workers num_workers num_threads jobs"},
    {"device", "gpu cuda"},
    {"precision", "amp mixed_precision bf16 dtype"},
    {"overwrite", "force"},
    {"hold_out", "val_split val_fraction test_size"},
    {"votes", "tta num_votes"},
    {"views", "tta"},
    {"epochs", "num_epochs max_epochs"},
    {"steps", "iterations iters max_iters max_steps num_steps"},
    {"min_score", "conf confidence threshold score_threshold"},
    {"labels", "label"},
    {"label_field", "label"},
    {"ways", "n_way"},
    {"shots", "k_shot"},
    // Tasks
    {"classify", "classification cls"},
    {"parts", "part_segmentation partseg"},
    {"segment", "segmentation semantic_segmentation semseg"},
    {"detect", "detection"},
    // Training
    {"rate", "lr learning_rate base_lr max_lr"},
    {"lowest_rate", "min_lr lr_min eta_min min_learning_rate"},
    {"pretrained_rate", "backbone_lr encoder_lr"},
    {"length", "epochs num_epochs max_epochs steps iterations iters max_iters max_steps num_steps"},
    {"least_steps", "min_steps"},
    {"batch", "batch_size bs"},
    {"accumulate", "grad_accum accumulation_steps gradient_accumulation accumulate_grad_batches"},
    {"recompute", "gradient_checkpointing activation_checkpointing"},
    {"warmup", "warmup_epochs warmup_steps warmup_ratio"},
    {"weight_decay", "wd"},
    {"clip", "grad_clip clip_grad clip_grad_norm gradient_clipping max_grad_norm"},
    {"seed", "random_seed manual_seed"},
    // Inputs
    {"points", "num_points npoints max_points"},
    {"voxel", "voxel_size grid_size"},
    {"colour", "rgb use_color"},
    {"colour_shift", "color_jitter colour_jitter"},
    {"normals", "use_normals with_normals"},
    {"balance", "class_weight class_weights"},
    {"farthest", "fps"},
    {"window", "crop_size block_size"},
    {"turn", "rotate rotation"},
    {"orientation", "rotate rotation"},
    {"shift", "translate translation"},
    {"range", "point_cloud_range"},
    {"paste", "gt_sampling gt_aug"},
    // Models and losses
    {"width", "dim embed_dim hidden_dim d_model channels"},
    {"widths", "dim dims embed_dim hidden_dim d_model channels"},
    {"depth", "layers num_layers blocks"},
    {"blocks", "layers num_layers depth"},
    {"layers", "num_layers depth blocks"},
    {"heads", "num_heads nhead"},
    {"feed_forward", "dim_feedforward ffn_dim mlp_dim"},
    {"neighbours", "k knn group_size num_neighbors"},
    {"patches", "num_group num_groups num_patches"},
    {"drop_path", "drop_path_rate stochastic_depth"},
    {"norm_momentum", "bn_momentum"},
    {"smoothing", "label_smoothing"},
    {"auxiliary", "aux_loss aux_weight deep_supervision"},
    {"teacher_decay", "ema ema_decay ema_momentum"},
    {"temperature", "tau"},
    {"overlap", "nms nms_iou nms_thresh nms_threshold"},
    {"least_score", "min_score score_thresh score_threshold"},
    {"least_radius", "min_radius"},
    {"proposals", "num_proposals num_queries"},
    {"keypoints", "num_seeds"},
    {"headings", "num_heading_bins"},
    {"sizes", "anchor_sizes mean_sizes"},
});

bool is_synonym(std::string_view typed, std::string_view name) {
  return std::ranges::any_of(kSynonyms, [&](const Synonyms& entry) {
    return entry.name == name &&
           fmt::format(" {} ", entry.usual).find(fmt::format(" {} ", typed)) != std::string::npos;
  });
}

/// The fewest insertions, deletions, replacements and swaps of neighbours that turn `a` into `b`.
size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  std::vector<size_t> previous = row;
  for (size_t i = 1; i <= a.size(); ++i) {
    const std::vector<size_t> before_previous = std::exchange(previous, row);
    row[0] = i;
    for (size_t j = 1; j <= b.size(); ++j) {
      const size_t replaced = previous[j - 1] + (a[i - 1] == b[j - 1] ? 0 : 1);
      row[j] = std::min({replaced, previous[j] + 1, row[j - 1] + 1});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
        row[j] = std::min(row[j], before_previous[j - 2] + 1);
    }
  }
  return row.back();
}

/// A name as it is compared: in lower case, without leading dashes, and with '_' for '-'.
struct ComparedName {
  std::string section;  ///< what precedes the last dot; may be empty
  std::string word;

  explicit ComparedName(std::string_view name) : word(lower_case(name)) {
    word.erase(0, word.find_first_not_of('-'));
    std::ranges::replace(word, '-', '_');
    if (const size_t dot = word.rfind('.'); dot != std::string::npos) {
      section = word.substr(0, dot);
      word.erase(0, dot + 1);
    }
  }
};

/// How unlikely it is that `typed` meant `choice`, counted in typing mistakes. It is empty if the
/// two are unrelated.
std::optional<double> mismatch_cost(const ComparedName& typed, const ComparedName& choice) {
  constexpr size_t kMinPrefix = 3;
  const double section = typed.section.empty() || typed.section == choice.section ? 0 : 1;
  if (is_synonym(typed.word, choice.word)) return section + 0.5;
  const size_t max_edits = std::max<size_t>(1, typed.word.size() / 3);
  const size_t edits = edit_distance(typed.word, choice.word);
  if (section > 0 && edits > 0) return std::nullopt;  // input.flip is not a misspelt train.clip
  if (edits <= max_edits) return section + static_cast<double>(edits);
  if (typed.word.size() >= kMinPrefix && choice.word.starts_with(typed.word)) return section + 1.5;
  return std::nullopt;
}

/// The choices that share the lowest cost, in their order, and at most three.
std::vector<std::string> best_matches(std::string_view unknown,
                                      const std::vector<std::string>& choices) {
  constexpr size_t kMaxMatches = 3;
  const ComparedName typed(unknown);
  std::vector<std::string> matches;
  double lowest = INFINITY;
  for (const std::string& choice : choices) {
    const std::optional<double> cost = mismatch_cost(typed, ComparedName(choice));
    if (!cost || *cost > lowest) continue;
    if (*cost < lowest) matches.clear();
    lowest = *cost;
    if (matches.size() < kMaxMatches) matches.push_back(choice);
  }
  return matches;
}

}  // namespace

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& letter : lower) {
    if (letter >= 'A' && letter <= 'Z') letter += 'a' - 'A';
  }
  return lower;
}

std::optional<std::string> closest_match(std::string_view unknown,
                                         const std::vector<std::string>& choices) {
  const std::vector<std::string> matches = best_matches(unknown, choices);
  return matches.empty() ? std::nullopt : std::optional(matches.front());
}

std::string suggest(std::string_view unknown, const std::vector<std::string>& choices) {
  const std::vector<std::string> matches = best_matches(unknown, choices);
  if (matches.empty()) return fmt::format("choose from {}", fmt::join(choices, ", "));
  return fmt::format("did you mean '{}'?", fmt::join(matches, "' or '"));
}

std::string excerpt(std::string_view text) {
  constexpr size_t kLongest = 40;
  return fmt::format("{:?}{}", text.substr(0, kLongest), text.size() > kLongest ? "..." : "");
}

std::string size_text(double bytes) {
  return bytes < 1e9 ? fmt::format("{:.0f} MB", std::ceil(bytes / 1e6))
                     : fmt::format("{:.1f} GB", bytes / 1e9);
}

std::string shell_word(std::string_view text) {
  const auto plain = [](unsigned char letter) {
    return std::isalnum(letter) != 0 ||
           std::string_view("/._-:").find(static_cast<char>(letter)) != std::string_view::npos;
  };
  if (!text.empty() && std::ranges::all_of(text, plain)) return std::string(text);
  std::string word = "'";
  for (const char letter : text) word += letter == '\'' ? "'\\''" : std::string(1, letter);
  return word + "'";
}

}  // namespace pointveil
