#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <utility>

namespace nq::catalog {

// A sorted map whose copies share their nodes: a copy costs nothing, and a change O(log n).
// It is a treap with the hash of each key as its priority.
template <typename T>
class PersistentMap {
 public:
  const T* Find(std::string_view key) const {
    const Node* node = root_.get();
    while (node != nullptr && node->entry->key != key) {
      node = (key < node->entry->key ? node->left : node->right).get();
    }
    return node != nullptr ? &node->entry->value : nullptr;
  }

  void Put(const std::string& key, T value) {
    auto entry = std::make_shared<const Entry>(Entry{key, std::move(value), std::hash<std::string>()(key)});
    root_ = Merge(Merge(Before(root_, key), Make(std::move(entry), nullptr, nullptr)), After(root_, key));
  }

  void Erase(std::string_view key) { root_ = Merge(Before(root_, key), After(root_, key)); }

  // Calls visit(key, value) for the keys that start with `prefix`, in order.
  template <typename Visit>
  void ForEach(std::string_view prefix, Visit visit) const {
    Walk(root_.get(), prefix, visit);
  }

 private:
  struct Entry {
    std::string key;
    T value;
    size_t priority;
  };
  struct Node;
  using Link = std::shared_ptr<const Node>;
  struct Node {
    std::shared_ptr<const Entry> entry;
    Link left;
    Link right;
  };

  static Link Make(std::shared_ptr<const Entry> entry, Link left, Link right) {
    return std::make_shared<const Node>(Node{std::move(entry), std::move(left), std::move(right)});
  }

  static Link Before(const Link& node, std::string_view key) {
    if (!node) return nullptr;
    if (node->entry->key >= key) return Before(node->left, key);
    return Make(node->entry, node->left, Before(node->right, key));
  }

  static Link After(const Link& node, std::string_view key) {
    if (!node) return nullptr;
    if (node->entry->key <= key) return After(node->right, key);
    return Make(node->entry, After(node->left, key), node->right);
  }

  static Link Merge(const Link& low, const Link& high) {
    if (!low || !high) return low ? low : high;
    if (low->entry->priority > high->entry->priority)
      return Make(low->entry, low->left, Merge(low->right, high));
    return Make(high->entry, Merge(low, high->left), high->right);
  }

  template <typename Visit>
  static void Walk(const Node* node, std::string_view prefix, Visit& visit) {
    if (node == nullptr) return;
    const int order = node->entry->key.compare(0, prefix.size(), prefix);
    if (order >= 0) Walk(node->left.get(), prefix, visit);
    if (order == 0) visit(node->entry->key, node->entry->value);
    if (order <= 0) Walk(node->right.get(), prefix, visit);
  }

  Link root_;
};

}  // namespace nq::catalog
