# Checks every change. A tag such as v1.2.3 also publishes the archives, the wheels and the image.
name: CI

on:
  pull_request:
  push:
    branches: [main]
    tags: ["v*"]

permissions:
  contents: read

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        runner: [ubuntu-24.04, ubuntu-24.04-arm]
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 120
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/cache@v4
        if: github.ref_type != 'tag'
        with:
          path: ~/.cache/nearquery/ccache
          key: ccache-${{ matrix.runner }}-${{ github.sha }}
          restore-keys: ccache-${{ matrix.runner }}-
      - name: Allow the network namespaces in which clients are tested
        run: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - run: .ci/run
      - name: Build and test the packages and the image
        if: github.ref_type == 'tag'
        run: |
          ./dev test package
          docker build --build-context bundle=build/bundle --tag nearquery .
          test "$(docker run --rm nearquery --version)" = "nearquery ${GITHUB_REF_NAME#v}"
          docker run --rm nearquery query "SELECT ST_GEOGPOINT(0, 0)"
          docker save --output "dist/$(uname -m).image" nearquery
      - uses: actions/upload-artifact@v4
        if: github.ref_type == 'tag'
        with:
          name: ${{ matrix.runner }}
          path: dist

  publish:
    if: github.ref_type == 'tag'
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
      packages: write
    env:
      GH_TOKEN: ${{ github.token }}
      GH_REPO: ${{ github.repository }}
      REGISTRY: ${{ vars.IMAGE_REGISTRY }}
    steps:
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - name: Publish the image
        run: |
          docker login "${REGISTRY:?Set the variable IMAGE_REGISTRY}" --username "$GITHUB_ACTOR" --password-stdin <<<"$GH_TOKEN"
          image=$REGISTRY/${GITHUB_REPOSITORY,,}
          version=${GITHUB_REF_NAME#v}
          parts=()
          for file in *.image; do
            parts+=("$image:$version-${file%.image}")
            docker load --input "$file"
            docker tag nearquery "${parts[-1]}"
            docker push "${parts[-1]}"
          done
          docker buildx imagetools create --tag "$image:$version" --tag "$image:latest" "${parts[@]}"
      - name: Publish the archives and the wheels
        run: gh release create "$GITHUB_REF_NAME" --verify-tag --generate-notes ./*.tar.gz ./*.whl
