{{- /* As templates they are upgraded, which those in crds/ would not be. The annotations keep them on removal. */}}
{{- range $path, $_ := .Files.Glob "files/crds/*.yaml" }}
{{- $crd := $.Files.Get $path | fromYaml }}
{{- $_ := set $crd.metadata "annotations" (dict "helm.sh/resource-policy" "keep" "argocd.argoproj.io/sync-options" "Delete=false") }}
---
{{ toYaml $crd }}
{{- end }}
